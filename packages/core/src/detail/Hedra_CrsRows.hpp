#pragma once
// What preconditioners need from the rows of a CrsMatrix, read on the device without allocating.

#include <Tpetra_CrsMatrix.hpp>

#include "detail/Hedra_Arrays.hpp"
#include "detail/Hedra_Pointwise.hpp"
#include "detail/Hedra_VectorKernels.hpp"
#include "detail/Hedra_Vectors.hpp"

namespace Hedra::Detail {

// Where a row holds a column, or -1. Bisection serves the sorted rows that Tpetra makes; a user's may be unsorted.
KOKKOS_INLINE_FUNCTION int findInRow(const int* columns, int length, int column) {
  const int bisected = lowerBound(columns, 0, length, column);
  if (bisected < length && columns[bisected] == column) return bisected;
  for (int k = 0; k < length; ++k) {
    if (columns[k] == column) return k;
  }
  return -1;
}

// Whether each rank holds just the rows that it owns, whole. If not, Tpetra's apply moves and sums the ranks' parts.
template <class Graph>
bool holdsOwnRows(const Graph& graph) {
  const bool replicated = !graph.getRangeMap()->isDistributed() || !graph.getDomainMap()->isDistributed();
  return graph.getExporter().is_null() &&
         (!replicated || graph.getComm()->getSize() == 1 || graph.getRangeMap()->getGlobalNumElements() == 0);
}

template <class Matrix>
void requireFillComplete(const Matrix& A) {
  if (!A.isFillComplete()) throw Error("Hedra was given a CrsMatrix before its fillComplete().");
}

template <class Matrix>
void requireOwnRows(const Matrix& A, const char* user) {
  requireFillComplete(A);
  if (holdsOwnRows(*A.getCrsGraph())) return;
  throw Error(text(user, " needs a matrix whose row map is its range map, and whose maps are not replicated."));
}

template <class Scalar, class LO, class GO, class Node>
struct CrsRows {
  using Matrix = Tpetra::CrsMatrix<Scalar, LO, GO, Node>;

  explicit CrsRows(const Matrix& A)
      : offsets(A.getCrsGraph()->getLocalGraphDevice().row_map.data()),
        columns(A.getCrsGraph()->getLocalGraphDevice().entries.data()),
        values(CrsAccess<Matrix>::values(A, Tpetra::Access::ReadOnly)),
        rowMap(A.getRowMap()->getLocalMap()),
        columnMap(A.getColMap()->getLocalMap()) {}

  const std::size_t* offsets;
  const int* columns;
  const Scalar* values;
  typename Matrix::map_type::local_map_type rowMap, columnMap;
};

// The blocks are on the row map.
template <class Scalar, class LO, class GO, class Node>
void copyBlocksOfRows(const Tpetra::CrsMatrix<Scalar, LO, GO, Node>& A,
                      Tpetra::MultiVector<Scalar, LO, GO, Node>& blocks) {
  const CrsRows<Scalar, LO, GO, Node> rows(A);
  const int size = static_cast<int>(blocks.getNumVectors());
  for (int j = 0; j < size; ++j) {
    Scalar* out = overwritable(blocks, j);
    forEach<Node>(
        "Hedra::diagonal", {}, lengthOf(blocks), KOKKOS_LAMBDA(int r) {
          const int column = rows.columnMap.getLocalElement(rows.rowMap.getGlobalElement(r - r % size + j));
          const std::size_t begin = rows.offsets[r];
          const int k = findInRow(rows.columns + begin, static_cast<int>(rows.offsets[r + 1] - begin), column);
          out[r] = k < 0 ? 0 : rows.values[begin + k];
        });
  }
}

template <class Scalar, class LO, class GO, class Node>
bool copyDiagonalBlocks(const Tpetra::CrsMatrix<Scalar, LO, GO, Node>* A,
                        Tpetra::MultiVector<Scalar, LO, GO, Node>& blocks) {
  if (A == nullptr) return false;
  requireFillComplete(*A);
  if (blocks.getNumVectors() > 1) requireOwnRows(*A, "Block Jacobi");
  if (const auto exporter = A->getCrsGraph()->getExporter(); exporter.is_null()) {
    copyBlocksOfRows(*A, blocks);
  } else {
    Tpetra::MultiVector<Scalar, LO, GO, Node> parts(A->getRowMap(), 1);
    copyBlocksOfRows(*A, parts);
    blocks.putScalar(0);
    blocks.doExport(parts, *exporter, Tpetra::ADD_ASSIGN);
  }
  if (!blocks.isDistributed() && A->getComm()->getSize() > 1) blocks.reduce();
  return true;
}

// Without a matrix the sums are still known on one rank, where they are zero.
template <class Scalar, class LO, class GO, class Node>
bool copyOffRankSums(const Tpetra::CrsMatrix<Scalar, LO, GO, Node>* A, Tpetra::Vector<Scalar, LO, GO, Node>& sums) {
  Scalar* out = overwritable(sums);
  if (!sums.isDistributed()) {
    VectorKernels<Scalar, Node>::fill({}, lengthOf(sums), out, 0);
    return true;
  }
  if (A == nullptr) return false;
  requireOwnRows(*A, "l1 Jacobi");
  const CrsRows<Scalar, LO, GO, Node> rows(*A);
  forEach<Node>(
      "Hedra::off-rank sums", {}, lengthOf(sums), KOKKOS_LAMBDA(int r) {
        Scalar sum = 0;
        for (std::size_t k = rows.offsets[r]; k < rows.offsets[r + 1]; ++k) {
          if (rows.rowMap.getLocalElement(rows.columnMap.getGlobalElement(rows.columns[k])) >= 0) continue;
          sum += Math::fabs(rows.values[k]);
        }
        out[r] = sum;
      });
  return true;
}

}  // namespace Hedra::Detail
