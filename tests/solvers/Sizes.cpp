// Matrices so large that a GPU takes paths of its own: lean tiles, several pieces to a team, sums in two levels.
#include <Hedra_Reductions.hpp>

#include "support/Solving.hpp"

namespace Support {

// Symmetric and diagonally dominant, with the columns i - reach, ..., i + reach around a ring.
struct Ring {
  GO size;
  int reach;

  KOKKOS_FUNCTION GO column(GO row, int k) const { return (row + k - reach + size) % size; }
  KOKKOS_FUNCTION double entry(GO row, GO to) const { return row == to ? 2.0 * reach : -uniform(row + to); }

  Hedra::FixedMatrix<> matrix() const {
    const auto map = evenMap(size);
    const GO first = map->getMinGlobalIndex(), width = 2 * reach + 1;
    const Hedra::DeviceArray<GO> offsets("offsets", Hedra::Detail::localSize(*map) + 1);
    const Hedra::DeviceArray<int> columns("columns", (offsets.size() - 1) * width);
    const Ring ring = *this;
    Kokkos::parallel_for(
        "list columns", Range(0, offsets.size() - 1), KOKKOS_LAMBDA(GO r) {
          offsets(r + 1) = (r + 1) * width;
          for (int k = 0; k < width; ++k) columns(r * width + k) = static_cast<int>(ring.column(first + r, k));
        });
    Hedra::FixedMatrix<> A(Hedra::FixedGraph<>(map, offsets, columns));
    A.fillRows(
        "entries", KOKKOS_LAMBDA(Hedra::Row<> row) {
          for (int k = 0; k < row.size(); ++k) row[k] = ring.entry(row.globalIndex(), row.globalColumn(k));
        });
    return A;
  }
};

// The right-hand side and the error come from plain Kokkos loops.
void expectToSolve(const Ring ring, std::initializer_list<const char*> methods) {
  const Hedra::FixedMatrix<> A = ring.matrix();
  const GO first = A.getRangeMap()->getMinGlobalIndex();
  Vector b(A.getRangeMap()), x(A.getDomainMap());
  const Range rows(0, b.getLocalLength());
  double* load = Hedra::Detail::writable(b);
  Kokkos::parallel_for(
      "multiply", rows, KOKKOS_LAMBDA(GO r) {
        for (int k = 0; k <= 2 * ring.reach; ++k)
          load[r] += ring.entry(first + r, ring.column(first + r, k)) * uniform(~ring.column(first + r, k));
      });
  EXPECT_NEAR(Hedra::norm2(Hedra::field(b)).value() / b.norm2(), 1, 1e-12);
  for (const char* method : methods) {
    x.putScalar(0);
    const Hedra::Result result = Hedra::Solver<>(A, deck(method, "Jacobi", 1e-6)).solve(b, x);
    EXPECT_TRUE(result.converged() && result.iterations < 60) << method << ": " << result;
    const double* found = Hedra::Detail::readable(x);
    double worst = 0;
    Kokkos::parallel_reduce(
        "error", rows, KOKKOS_LAMBDA(GO r, double& most) { most = fmax(most, fabs(found[r] - uniform(~(first + r)))); },
        Kokkos::Max<double>(worst));
    EXPECT_LT(worst, 1e-2) << method;
  }
}

HEDRA_TEST(SolversSizes, MillionsOfRowsOnAGpu) {
  expectToSolve({onGpu ? GO{4500007} * ranks() : 300007, 2}, {"CG", "Pipelined CG", "BiCGStab", "GMRES"});
}

// It needs 70 GB of device memory, so it runs only with --gtest_also_run_disabled_tests.
HEDRA_TEST(SolversSizes, DISABLED_MoreThanTwoBillionEntriesOnARank) {
  expectToSolve({(GO{1} << 31U) / 27 * ranks() + 100000, 13}, {"CG"});
}

}  // namespace Support
