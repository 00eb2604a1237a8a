#pragma once
// The benchmark's matrices. All but a file's are symmetric positive definite, with a different value on every edge.

#include "Harness.hpp"

namespace Bench {

struct Entries {
  int diagonal;  // if zero, the row's length less one
  bool global;   // on one rank local indices serve, as they do in a user's code

  KOKKOS_FORCEINLINE_FUNCTION double operator()(GO row, GO column, int length) const {
    if (row == column) return diagonal > 0 ? diagonal : length - 0.999;
    return -1.0 + 1e-6 * ((static_cast<unsigned>(row) + static_cast<unsigned>(column)) * 2654435761U >> 22U);
  }
  KOKKOS_FORCEINLINE_FUNCTION void operator()(Hedra::Row<> row) const {
    if (global) {
      for (int k = 0; k < row.size(); ++k) row[k] = (*this)(row.globalIndex(), row.globalColumn(k), row.size());
    } else {
      for (int k = 0; k < row.size(); ++k) row[k] = (*this)(row.index().value, row.column(k).value, row.size());
    }
  }
};

// The run's problem: "7pt" or "27pt" on n^3 points; "elasticity", with three unknowns at the nodes of hexahedra; "tets"
// or "tets-random"; "long-rows", which is 7pt with eight rows and columns that reach a 16th of the points; or a file.
Hedra::FixedGraph<> graphOf(const Run& run);
Hedra::FixedMatrix<> matrixOf(const Run& run);
Entries entriesOf(const Run& run);
Cube cubeOf(const Run& run);

// Global rows and columns of this rank's entries of a grid problem, row after row.
std::pair<Hedra::DeviceArray<GO>, Hedra::DeviceArray<GO>> gridEntries(const Run& run);
RCP<const Map> gridMap(const Run& run);

double entriesIn(const Hedra::FixedMatrix<>& A);
double rowsIn(const Hedra::FixedMatrix<>& A);

// Stock Trilinos's matrix on the same graph, and its refill.
RCP<Tpetra::CrsMatrix<>> stockMatrix(const Hedra::FixedGraph<>& graph);
void stockFill(Tpetra::CrsMatrix<>& A, Entries entries);

}  // namespace Bench
