#include <Hedra_CheckOperator.hpp>
#include <Hedra_Field.hpp>
#include <Hedra_FiniteDifferenceJacobian.hpp>
#include <Hedra_OperatorAlgebra.hpp>
#include <Hedra_Statement.hpp>

#include "support/Solving.hpp"

namespace Support {

// Whether an operator states a matrix's diagonal blocks of a size.
testing::AssertionResult hasBlocksOf(const Hedra::OperatorRef<>& A, const Sparse& expected, int size) {
  MultiVector blocks(A->getRangeMap(), size);
  if (!A.copyDiagonalBlocks(blocks)) return testing::AssertionFailure() << "it has no blocks";
  Values found, wanted;
  for (int j = 0; j < size; ++j) {
    for (const double value : gathered(blocks, j)) found.push_back(value);
    for (GO i = 0; i < expected.rows; ++i) wanted.push_back(expected.at(i, i - i % size + j));
  }
  return near(found, wanted);
}

template <class Entry>
Sparse denseOf(GO size, const Entry& entry) {
  Sparse A{size, size};
  for (GO k = 0; k < size * size; ++k) A.entries[{k / size, k % size}] = entry(k / size, k % size);
  return A;
}

HEDRA_TEST(OperatorsShell, O4OnVectorsOrViewsWithAlphaBetaAndTranspose) {
  const Sparse wide = Sparse::random(12, 20, 3);
  const Hedra::FixedMatrix<> A = wide.fixed();
  Hedra::Shell<> onVectors(A.getDomainMap(), A.getRangeMap(), [&](const Vector& x, Vector& y) { A.apply(x, y); });
  EXPECT_TRUE(refuses([&] { Hedra::transposed(onVectors); }, {"setTranspose"}));
  onVectors.setTranspose([&](const Vector& x, Vector& y) { A.apply(x, y, Teuchos::TRANS); });
  EXPECT_TRUE(actsLike(onVectors, wide));

  const Hedra::Shell<> onViews(evenMap(3), [](Hedra::DeviceSpan<const double> x, Hedra::DeviceSpan<double> y) {
    Kokkos::parallel_for(
        x.size(), KOKKOS_LAMBDA(int i) { y(i) = 3 * x(i); });
  });
  EXPECT_TRUE(actsLike(onViews, Sparse::dense({{3, 0, 0}, {0, 3, 0}, {0, 0, 3}})));
  EXPECT_TRUE(near(applied(shellOf(Sparse::tridiagonal(3), evenMap(3)), {1, 1, 1}), {1, 0, 1}));
}

HEDRA_TEST(OperatorsShell, AnExceptionOnAllRanksReachesTheCaller) {
  bool broken = true;
  const Hedra::Shell<> A(evenMap(4), [&](const Vector& x, Vector& y) {
    if (broken) throw std::domain_error("mine");
    y.assign(x);
  });
  for (const bool stock : {false, true}) {
    Hedra::Solver<> solver(A, deck("GMRES").set("Use Stock Method", stock));
    broken = true;
    EXPECT_THROW(solve(solver, A.getDomainMap(), {1, 2, 3, 4}), std::domain_error);
    broken = false;
    EXPECT_TRUE(near(solve(solver, A.getDomainMap(), {1, 2, 3, 4}).x, {1, 2, 3, 4}));
  }
}

HEDRA_TEST(OperatorsAlgebra, O4EqualsDenseAlgebraAndCarriesTheDiagonal) {
  const GO n = 24;
  const Sparse a = Sparse::random(n, n, 1, true), b = Sparse::diffusion(5, 0.4),
               c = denseOf(n, [&](GO i, GO j) { return b.at(i, j); });
  const Values d = randomValues(n, 4);
  const auto map = evenMap(n);
  const Hedra::FixedMatrix<> A = a.fixed(map);
  const auto C = c.stock(map);
  using Hedra::operator*;
  const auto D = Hedra::diagonal(vectorOf(map, d));

  const auto sum = shifted(D * (2.0 * A - transposed(Hedra::FixedMatrix<>(C))) * D + A, 0.5);
  const Sparse expected = denseOf(
      n, [&](GO i, GO j) { return d[i] * (2 * a.at(i, j) - c.at(j, i)) * d[j] + a.at(i, j) + (i == j ? 0.5 : 0); });
  EXPECT_TRUE(actsLike(*sum, expected));
  for (const int size : {1, 2}) EXPECT_TRUE(hasBlocksOf(sum, expected, size));

  const auto product = A * C;
  EXPECT_TRUE(actsLike(*product, denseOf(n, [&](GO i, GO j) {
    double total = 0;
    for (GO k = 0; k < n; ++k) total += a.at(i, k) * c.at(k, j);
    return total;
  })));
  EXPECT_FALSE(hasBlocksOf(product, expected, 1));
  Vector x(map), y(map);
  const auto own = shifted(D * A * A + 3.0 * transposed(A), 1);
  expectResident([&] { own->apply(x, y); });
  EXPECT_TRUE(refuses([&] { A + Sparse::tridiagonal(8).fixed(); }, {"In A + B", "24 entries", "8 entries"}));
}

HEDRA_TEST(OperatorsJacobian, FiniteDifferencesApproachTheDerivative) {
  const Sparse linear = Sparse::diffusion(6);
  const Hedra::FixedMatrix<> A = linear.fixed();
  Hedra::FiniteDifferenceJacobian<> J(A.getDomainMap(), [&](const Vector& u, Vector& f) {
    A.apply(u, f);
    Hedra::field(f) += exp(Hedra::field(u));
  });
  EXPECT_TRUE(refuses([&] { applied(J, Values(36, 1)); }, {"lineariseAt"}));
  const Values u = randomValues(36, 1);
  J.lineariseAt(vectorOf(A.getDomainMap(), u));
  Sparse exact = linear;
  for (GO i = 0; i < 36; ++i) exact.entries[{i, i}] += std::exp(u[i]);
  EXPECT_TRUE(actsLike(J, exact, 1e-6));
  EXPECT_TRUE(checkOperator(J).passed()) << checkOperator(J);
  EXPECT_TRUE(near(applied(J, Values(36, 0)), Values(36, 0), 0));
  EXPECT_TRUE(near(applied(J, Values(36, 1e-30)), exact.times(Values(36, 1e-30)), 1e-6));
  Vector x(A.getDomainMap()), y(A.getDomainMap());
  expectResident([&] { J.apply(x, y); });
}

HEDRA_TEST(OperatorsCheck, FindsEachKindOfMistakeInAShell) {
  const auto map = evenMap(25);
  const Sparse symmetric = Sparse::diffusion(5), skewed = Sparse::diffusion(5, 0.01);
  const Hedra::FixedMatrix<> A = symmetric.fixed(map);
  Hedra::Shell<> right = shellOf(symmetric, map);
  EXPECT_TRUE(checkOperator(right, &A).passed() && checkOperator(right).symmetric()) << checkOperator(right, &A);

  const Hedra::OperatorCheck convective = checkOperator(shellOf(skewed, map), &A);
  EXPECT_TRUE(!convective.symmetric() && *convective.agreement > 1e-4 && *convective.diagonal < 1e-14 &&
              !convective.passed());
  EXPECT_NE(text(convective).find("symmetric: NO"), std::string::npos);

  Values wrong = symmetric.diagonal();
  wrong[17] *= 1.01;
  right.setDiagonal(vectorOf(map, wrong));
  EXPECT_NEAR(*checkOperator(right).diagonal, 0.01 / 1.01, 1e-12);

  const auto affine = [](const Vector& x, Vector& y) { Hedra::field(y) <<= Hedra::field(x) + 1; };
  const auto accumulating = [](const Vector& x, Vector& y) { Hedra::field(y) += Hedra::field(x); };
  EXPECT_GT(checkOperator(Hedra::Shell<>(map, affine)).linearity, 1e-3);
  EXPECT_FALSE(checkOperator(Hedra::Shell<>(map, accumulating)).passed());
}

}  // namespace Support
