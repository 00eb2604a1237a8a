// Long runs, memory that runs out, and mistakes that only one rank can see.
#include "support/Solving.hpp"

#ifdef __GLIBC__
#include <malloc.h>
#if __GLIBC_PREREQ(2, 33)
#define HEDRA_HAVE_MALLINFO2
#endif
#endif

namespace Support {

std::optional<std::size_t> heapInUse() {
#ifdef HEDRA_HAVE_MALLINFO2
  const struct mallinfo2 heap = mallinfo2();
  return heap.uordblks + heap.hblkhd;
#else
  return std::nullopt;
#endif
}

void fillWithDiagonal(Hedra::FixedMatrix<>& A, double diagonal) {
  A.fillRows(
      "refill", KOKKOS_LAMBDA(Hedra::Row<> row) {
        for (int k = 0; k < row.size(); ++k) row[k] = row.isDiagonal(k) ? diagonal : -1;
      });
}

HEDRA_TEST(SolversResources, ALongRunOfRefillsAndSolvesHoldsItsMemory) {
  Hedra::FixedMatrix<> A = Sparse::tridiagonal(4).fixed();
  Vector b = vectorOf(A.getRangeMap(), Values(4, 1)), x(A.getDomainMap());
  Hedra::Solver<> solver(A, deck("CG", "Jacobi"));
  const auto run = [&](int rounds) {
    for (int round = 0; round < rounds; ++round) {
      fillWithDiagonal(A, 3 + round % 5);
      const Hedra::Result result = solver.solve(b, x);
      ASSERT_TRUE(result.converged() && result.iterations > 0) << result;
    }
  };
  const Hedra::TransferLog log;
  run(10);
  const auto allocations = log.total().allocations.count;
  const auto heap = heapInUse();
  run(ranks() == 1 ? 10000 : 50);
  EXPECT_EQ(log.total().allocations.count, allocations);
  // MPI's pools of messages grow as they please. The margin is less than two bytes a round.
  if (heap && ranks() == 1) {
    EXPECT_LT(heapInUse(), *heap + 16384);
  }
}

HEDRA_TEST(SolversResources, AnAllocationThatFailsIsNamedAndTheNextSolveWorks) {
  const auto map = evenMap(8);
  std::size_t scratchSize = std::size_t{1} << 50U;
  const Hedra::Shell<> A(map, [&](const Vector& x, Vector& y) {
    const Kokkos::View<char*> scratch("the user's scratch", scratchSize);
    y.assign(x);
  });
  Hedra::Solver<> solver(A, deck("GMRES"));
  const Values b = randomValues(8, 1);
  std::string message;
  try {
    solve(solver, map, b);
  } catch (const std::exception& error) {
    message = error.what();
  }
  EXPECT_NE(message.find("the user's scratch"), std::string::npos) << message;
  scratchSize = 1;
  EXPECT_TRUE(near(solve(solver, map, b).x, b));
}

HEDRA_TEST(SolversResources, AMapThatDiffersOnOneRankIsRefusedOnAll) {
  const Sparse entries = Sparse::tridiagonal(12);
  const Hedra::FixedMatrix<> A = entries.fixed();
  const auto map = A.getDomainMap();
  std::vector<GO> indices;
  for (GO i = map->getMinGlobalIndex(); i <= map->getMaxGlobalIndex(); ++i) indices.push_back(i);
  if (rank() == ranks() - 1) std::reverse(indices.begin(), indices.end());
  const auto other = Teuchos::rcp(new const Map(entries.rows, Teuchos::ArrayView<const GO>(indices), 0, world()));

  Hedra::Solver<> solver(A, deck("CG", "Jacobi"));
  Vector right(map), wrong(other);
  EXPECT_TRUE(refuses([&] { std::ignore = solver.solve(right, wrong); }, {"x must be on"}));
  EXPECT_TRUE(refuses([&] { std::ignore = solver.solve(wrong, right); }, {"b must be on"}));
  EXPECT_TRUE(refuses([&] { solver.setNullSpace(wrong); }, {"null space must be on"}));
  EXPECT_TRUE(refuses([&] { solver.setPreconditioner(entries.fixed(other)); }, {"preconditioner must be on"}));
  EXPECT_TRUE(refuses([&] { Hedra::Solver<>(A, deck("CG", "Jacobi"), entries.fixed(other)); }, {"must be on"}));
  EXPECT_TRUE(solve(solver, map, Values(12, 1)).converged());
}

}  // namespace Support
