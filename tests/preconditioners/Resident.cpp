#include <Hedra_BlockJacobi.hpp>
#include <Hedra_Chebyshev.hpp>
#include <Hedra_Jacobi.hpp>
#include <Ifpack2_Details_Factory.hpp>

#include "support/Solving.hpp"

namespace Support {

RCP<Ifpack2::Preconditioner<>> ifpack2(const std::string& type, const RCP<const Tpetra::RowMatrix<>>& A,
                                       const ParameterList& keys) {
  const auto M = Ifpack2::Details::Factory<double, int, GO, Hedra::DefaultNode>().create(type, A);
  M->setParameters(ParameterList(keys));
  M->initialize();
  M->compute();
  return M;
}

// From a start that is not zero, for those that read it.
Values appliedFromStart(const Tpetra::Operator<>& M) {
  const std::size_t size = M.getDomainMap()->getGlobalNumElements();
  MultiVector R(M.getDomainMap(), 2), Z(M.getDomainMap(), 2);
  Tpetra::deep_copy(*R.getVectorNonConst(1), vectorOf(R.getMap(), randomValues(size, 1)));
  Tpetra::deep_copy(*Z.getVectorNonConst(1), vectorOf(R.getMap(), randomValues(size, 2)));
  M.apply(R, Z);
  return gathered(Z, 1);
}

void scaleRows(Hedra::FixedMatrix<>& A, double factor) {
  A.updateRows(
      "scale", KOKKOS_LAMBDA(Hedra::Row<> row) {
        for (int k = 0; k < row.size(); ++k) row[k] *= row.isDiagonal(k) ? factor : 1;
      });
}

HEDRA_TEST(PreconditionersJacobi, EqualsIfpack2ForTheSameKeys) {
  const Sparse entries = Sparse::diffusion(12, 0.3);
  const Hedra::FixedMatrix<> A = entries.fixed();
  for (int variant = 0; variant < 12; ++variant) {
    ParameterList keys;
    keys.set("relaxation: sweeps", 1 + variant % 3)
        .set("relaxation: damping factor", 0.8)
        .set("relaxation: zero starting solution", variant % 2 == 0);
    if (variant >= 6) keys.set("relaxation: use l1", true).set("relaxation: l1 eta", 20.0);
    const Values expected = appliedFromStart(*ifpack2("RELAXATION", A.crsMatrix(), keys));
    EXPECT_TRUE(near(appliedFromStart(Hedra::Jacobi<>(A, keys)), expected)) << variant;
    EXPECT_TRUE(near(appliedFromStart(Hedra::Jacobi<>(A.crsMatrix(), keys)), expected)) << variant;
    if (variant < 6) {
      EXPECT_TRUE(near(appliedFromStart(Hedra::Jacobi<>(shellOf(entries, A.getDomainMap()), keys)), expected))
          << variant;
    }
  }
}

HEDRA_TEST(PreconditionersJacobi, O4FromAVectorAndAsAnOperator) {
  const Vector d = vectorOf(evenMap(3), {2, -4, 0.5});
  EXPECT_TRUE(actsLike(Hedra::Jacobi<>(d), Sparse::dense({{0.5, 0, 0}, {0, -0.25, 0}, {0, 0, 2}})));
  EXPECT_TRUE(refuses([&] { Hedra::Jacobi<>(d, ParameterList().set("relaxation: sweep", 2)); },
                      {"relaxation: sweep\"", "relaxation: sweeps"}));
  const Hedra::Shell<> bare(d.getMap(), [](const Vector& x, Vector& y) { y.assign(x); });
  EXPECT_TRUE(refuses([&] { Hedra::Jacobi<>(bare).compute(); }, {"setDiagonal"}));
}

HEDRA_TEST(PreconditionersJacobi, FollowsARefillWithoutBeingToldAndComputesOnlyThen) {
  Hedra::FixedMatrix<> A = Sparse::tridiagonal(3).fixed();
  Hedra::Jacobi<> M(A);
  EXPECT_TRUE(near(applied(M, {1, 1, 1}), {0.5, 0.5, 0.5}));
  M.refresh();
  EXPECT_EQ(M.getNumCompute(), 1);
  scaleRows(A, 2);
  EXPECT_TRUE(near(applied(M, {1, 1, 1}), {0.25, 0.25, 0.25}));
  M.setReuse(true);
  scaleRows(A, 2);
  M.refresh();
  EXPECT_TRUE(near(applied(M, {1, 1, 1}), {0.25, 0.25, 0.25}));
}

HEDRA_TEST(PreconditionersChebyshev, EqualsIfpack2ForAGivenEigenvalue) {
  const Sparse entries = Sparse::diffusion(12);
  const Hedra::FixedMatrix<> A = entries.fixed();
  for (int variant = 0; variant < 10; ++variant) {
    ParameterList keys;
    keys.set("chebyshev: degree", 1 + variant % 5)
        .set("chebyshev: max eigenvalue", 1.9)
        .set("chebyshev: zero starting solution", variant % 2 == 0);
    if (variant > 4) keys.set("chebyshev: ratio eigenvalue", 7.0).set("chebyshev: boost factor", 1.2);
    const Values expected = appliedFromStart(*ifpack2("CHEBYSHEV", A.crsMatrix(), keys));
    EXPECT_TRUE(near(appliedFromStart(Hedra::Chebyshev<>(A, keys)), expected)) << variant;
    EXPECT_TRUE(near(appliedFromStart(Hedra::Chebyshev<>(shellOf(entries, A.getDomainMap()), keys)), expected))
        << variant;
  }
}

HEDRA_TEST(PreconditionersChebyshev, RefusesNumbersOutOfRange) {
  const Hedra::FixedMatrix<> A = Sparse::tridiagonal(5).fixed();
  for (const char* key : {"chebyshev: max eigenvalue", "chebyshev: ratio eigenvalue", "chebyshev: boost factor"}) {
    for (const double value : {-1.0, HUGE_VAL, notANumber})
      EXPECT_TRUE(refuses([&] { Hedra::Chebyshev<>(A, ParameterList().set(key, value)); }, {key, "finite"})) << value;
  }
  EXPECT_TRUE(refuses([&] { Hedra::Chebyshev<>(A, ParameterList().set("chebyshev: degree", 0)); }, {"at least 1"}));
}

HEDRA_TEST(PreconditionersChebyshev, ItsEstimateIsWithinTheBoostOfTheEigenvalue) {
  Hedra::Chebyshev<> M(Sparse::tridiagonal(500).fixed());
  M.compute();
  const double largest = 1 + std::cos(M_PI / 501);
  EXPECT_LE(M.largestEigenvalue(), largest);
  EXPECT_GT(1.1 * M.largestEigenvalue(), largest);
}

HEDRA_TEST(PreconditionersBlockJacobi, O4InvertsBlocksThatNeedPivotsOrScaling) {
  for (const int size : {1, 2, 3, 16}) {
    const GO rows = GO{12} * size;
    Sparse blocks{rows, rows};
    for (GO k = 0; k < rows * size; ++k) {
      const GO i = k / size, j = i - i % size + k % size;
      if (i != j || size == 1)
        blocks.entries[{i, j}] = (uniform(k) + ((i + 1) % size == j % size ? size : 0)) * (i % 2 == 0 ? 1e12 : 1);
    }
    Sparse coupled = blocks;
    coupled.entries[{0, rows - 1}] = 5;
    const Values x = randomValues(rows, size);
    EXPECT_TRUE(near(applied(Hedra::BlockJacobi<>(coupled.fixed(), size), blocks.times(x)), x)) << size;
  }
  const Hedra::FixedMatrix<> singular =
      Sparse::dense({{1, 2}, {3, 6}}).fixed(Teuchos::rcp(new Map(2, rank() == 0 ? 2 : 0, 0, world())));
  EXPECT_TRUE(refuses([&] { Hedra::BlockJacobi<>(singular, 2).compute(); }, {"row 0", "singular"}));
  EXPECT_TRUE(refuses([&] { Hedra::BlockJacobi<>(singular, 3); }, {"blocks of 3", "has 2"}));
}

HEDRA_TEST(PreconditionersBlockJacobi, SweepsEqualIfpack2OnAMatrixAndOnAShell) {
  const Sparse entries = Sparse::diffusion(12, 0.3);
  const Hedra::FixedMatrix<> A = entries.fixed();
  MultiVector blocks(A.getRangeMap(), 3);
  A.copyDiagonalBlocks(blocks);
  Hedra::Shell<> shell = shellOf(entries, A.getDomainMap());
  shell.setDiagonalBlocks(blocks);
  for (int variant = 0; variant < 4; ++variant) {
    ParameterList keys;
    keys.set("relaxation: sweeps", 1 + variant)
        .set("relaxation: damping factor", 0.9)
        .set("relaxation: zero starting solution", variant != 2);
    keys.set("partitioner: type", "linear").set("partitioner: local parts", -3);
    const Values expected = appliedFromStart(*ifpack2("DENSE BLOCK RELAXATION", A.crsMatrix(), keys));
    EXPECT_TRUE(near(appliedFromStart(Hedra::BlockJacobi<>(A, keys)), expected)) << variant;
    EXPECT_TRUE(near(appliedFromStart(Hedra::BlockJacobi<>(shell, keys)), expected)) << variant;
  }
  EXPECT_TRUE(near(appliedFromStart(Hedra::Jacobi<>(shell)), appliedFromStart(Hedra::Jacobi<>(A))));
}

}  // namespace Support
