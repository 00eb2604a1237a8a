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

template <class Scalar, class LO, class GO, class Node>
struct CrsRows {
  using Matrix = Tpetra::CrsMatrix<Scalar, LO, GO, Node>;

  // A matrix whose rows are shared between ranks has only parts of them here.
  static bool usable(const Matrix* A) {
    if (A != nullptr && !A->isFillComplete()) throw Error("Hedra was given a CrsMatrix before its fillComplete().");
    return A != nullptr && A->getCrsGraph()->getExporter().is_null();
  }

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

template <class Scalar, class LO, class GO, class Node>
bool copyDiagonalBlocks(const Tpetra::CrsMatrix<Scalar, LO, GO, Node>* A,
                        Tpetra::MultiVector<Scalar, LO, GO, Node>& blocks) {
  if (!CrsRows<Scalar, LO, GO, Node>::usable(A)) return false;
  const CrsRows<Scalar, LO, GO, Node> rows(*A);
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
  if (!CrsRows<Scalar, LO, GO, Node>::usable(A)) return false;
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
