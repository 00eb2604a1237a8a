#include <Hedra_Dirichlet.hpp>

#include "support/Testing.hpp"

namespace Support {

HEDRA_TEST(AssemblyDirichlet, RowsAloneOrRowsAndColumnsEqualPlainElimination) {
  for (const bool columnsToo : {false, true}) {
    const Sparse free = Sparse::diffusion(7, 0.3);
    const auto map = scatteredMap(49, 5);
    Hedra::FixedMatrix<> A = free.fixed(map);
    const auto prescribed = [](GO i) { return i % 5 == 0; };
    std::vector<int> named;
    for (int i = 0; i < 49 && (rank() == 0 || i < 20); i += 5) named.push_back(i);
    const Hedra::Dirichlet<> conditions(map, named);
    // The second round has a new b and g, but no refill.
    for (unsigned round = 0; round < 2; ++round) {
      const Values g = randomValues(49, round);
      Values load = randomValues(49, 5 + round);
      Vector b = vectorOf(map, load);
      columnsToo ? conditions.applyToRowsAndColumns(A, b, vectorOf(map, g), 3)
                 : conditions.applyToRows(A, b, vectorOf(map, g), 3);
      Sparse expected = free;
      for (auto& [at, value] : expected.entries) {
        if (prescribed(at.first)) load[at.first] = 3 * g[at.first], value = at.first == at.second ? 3 : 0;
        if (columnsToo && !prescribed(at.first) && prescribed(at.second))
          load[at.first] -= std::exchange(value, 0) * g[at.second];
      }
      EXPECT_TRUE(near(Sparse::of(*A.crsMatrix()), expected));
      EXPECT_TRUE(near(b, load));
    }
  }
  Hedra::FixedMatrix<> hollow = Sparse::dense({{0, 1}, {1, 0}}).fixed();
  Vector b(hollow.getRangeMap()), g(b.getMap());
  EXPECT_TRUE(refuses([&] { Hedra::Dirichlet<>(b.getMap(), std::vector{1}).applyToRows(hollow, b, g); },
                      {"Row 1", "no diagonal"}));
  Hedra::FixedMatrix<> single = Sparse::tridiagonal(1).fixed();
  Vector one(single.getRangeMap()), other(one.getMap());
  const Hedra::Dirichlet<> all(one.getMap(), std::vector{0});
  EXPECT_TRUE(refuses([&] { all.applyToRows(single, one, one); }, {"different vectors"}));
  EXPECT_TRUE(refuses([&] { all.applyToRows(single, one, other, notANumber); }, {"finite"}));
}

// Applies the sets to a load for which a known x solves the free problem, and expects x to solve the constrained one.
void expectToKeepTheSolution(Hedra::FixedMatrix<>& A, const Sparse& free, const std::vector<std::vector<int>>& sets,
                             unsigned seed, bool columnsToo = true) {
  const Values x = randomValues(free.rows, seed);
  Vector b = vectorOf(A.getRangeMap(), free.times(x));
  for (const std::vector<int>& set : sets) {
    const Hedra::Dirichlet<> conditions(b.getMap(), set);
    columnsToo ? conditions.applyToRowsAndColumns(A, b, vectorOf(b.getMap(), x))
               : conditions.applyToRows(A, b, vectorOf(b.getMap(), x));
  }
  EXPECT_TRUE(near(b, applied(A, x))) << seed;
}

HEDRA_TEST(AssemblyDirichlet, EqualSetsMayBeAppliedAgainInAnyOrder) {
  const Sparse free = Sparse::diffusion(5, 0.3);
  for (unsigned seed = 0; seed < 4; ++seed) {
    Hedra::FixedMatrix<> A = free.fixed(scatteredMap(25, seed));
    std::mt19937 random(seed);
    std::vector<std::vector<int>> sets(3);
    for (int k = 0; k < 15; ++k) sets[k % 3].push_back(static_cast<int>(random() % 25));
    for (unsigned round = 0; round < 4; ++round) {
      expectToKeepTheSolution(A, free, sets, 10 * seed + round, round != 2);
      std::shuffle(sets.begin(), sets.end(), random);
    }
  }
}

HEDRA_TEST(AssemblyDirichlet, ColumnsAreForgottenWhenRefilledAndRefusedWhenOnlyUpdated) {
  Sparse free = Sparse::tridiagonal(8);
  const auto stock = free.stock(evenMap(8));
  Hedra::FixedMatrix<> A(stock);
  expectToKeepTheSolution(A, free, {{0, 7}}, 1);
  expectToKeepTheSolution(A, free, {{0, 7}}, 2);

  free.entries[{1, 0}] = 0;
  stock->resumeFill();
  for (const auto& [at, value] : free.entries) {
    if (stock->getRowMap()->isNodeGlobalElement(at.first))
      stock->replaceGlobalValues(at.first, Teuchos::tuple(at.second), Teuchos::tuple(value));
  }
  stock->fillComplete();
  expectToKeepTheSolution(A, free, {{0, 7}}, 3);

  A.updateRows(
      "double", KOKKOS_LAMBDA(Hedra::Row<> row) {
        for (int k = 0; k < row.size(); ++k) row[k] *= 2;
      });
  for (int attempt = 0; attempt < 2; ++attempt)
    EXPECT_TRUE(refuses([&] { expectToKeepTheSolution(A, free, {{0, 7}}, 4); }, {"Fill it afresh"}));
  A.updateRows(
      "set", KOKKOS_LAMBDA(Hedra::Row<> row) {
        for (int k = 0; k < row.size(); ++k) row[k] = row.isDiagonal(k) ? 2 : -1;
      });
  expectToKeepTheSolution(A, Sparse::tridiagonal(8), {{0, 7}}, 5);
}

}  // namespace Support
