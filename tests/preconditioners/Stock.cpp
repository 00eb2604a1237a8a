#include <Hedra_OperatorAlgebra.hpp>
#include <Hedra_StockPreconditioner.hpp>

#include "support/Solving.hpp"

namespace Support {

RCP<Ifpack2::Preconditioner<>> ifpack2(const std::string& type, const RCP<const Tpetra::RowMatrix<>>& A,
                                       const ParameterList& keys);
void scaleRows(Hedra::FixedMatrix<>& A, double factor);

HEDRA_TEST(PreconditionersStock, A14AfterARefillEachEqualsAFreshOne) {
  const std::vector<std::pair<std::string, ParameterList>> kinds{
      {"SCHWARZ", ParameterList().set("schwarz: overlap level", 1).set("inner preconditioner name", "RILUK")},
      {"RILUK", ParameterList().set("fact: iluk level-of-fill", 1)},
      {"ILUT", {}},
      {"DIAGONAL", {}},
      {"RELAXATION", ParameterList().set("relaxation: type", "Symmetric Gauss-Seidel")},
      {"CHEBYSHEV", ParameterList().set("chebyshev: max eigenvalue", 2.0).set("chebyshev: degree", 2)},
      {"BLOCK RELAXATION", ParameterList().set("partitioner: local parts", 4).set("relaxation: container", "Dense")}};
  for (const auto& [type, keys] : kinds) {
    Hedra::FixedMatrix<> A = Sparse::diffusion(8, 0.2).fixed();
    const Values r = randomValues(64, 1);
    const Hedra::StockPreconditioner<> M(A, type, keys);
    Hedra::OperatorPreconditioner<> users(ifpack2(type, A.crsMatrix(), keys), A);
    for (int round = 0; round < 3; ++round) {
      Vector z(A.getDomainMap());
      ifpack2(type, A.crsMatrix(), keys)->apply(vectorOf(z.getMap(), r), z);
      const Values fresh = gathered(z);
      EXPECT_TRUE(near(applied(M, r), fresh)) << type << round;
      EXPECT_TRUE(near(applied(users, r), fresh)) << type << round;
      scaleRows(A, 1.5);
    }
  }
}

HEDRA_TEST(PreconditionersStock, ANamedMatrixMayBeAssignedAnotherOnItsMaps) {
  const Sparse other = Sparse::diffusion(8, 0.4);
  const Values b = randomValues(64, 1);
  for (const char* preconditioner : {"None", "Jacobi", "Chebyshev", "RILUK"}) {
    Hedra::FixedMatrix<> A = Sparse::tridiagonal(64).fixed();
    const auto map = A.getDomainMap();
    Hedra::Solver<> solver(A, deck("GMRES", preconditioner));
    std::ignore = solve(solver, map, b);
    A = other.fixed();
    EXPECT_EQ(solve(solver, map, b).x, solve(A, deck("GMRES", preconditioner), b).x) << preconditioner;
    A = Sparse::tridiagonal(640).fixed();
    EXPECT_TRUE(refuses([&] { solve(solver, map, b); }, {"other maps"})) << preconditioner;
  }
}

HEDRA_TEST(PreconditionersStock, OneInsideAlgebraFollowsAPlainMatrix) {
  const auto A = Sparse::tridiagonal(8).stock(evenMap(8));
  const auto M = Teuchos::rcp(new Hedra::StockPreconditioner<>(A, "RILUK"));
  Hedra::Solver<> solver(A, deck("GMRES", "Jacobi"));
  solver.setPreconditioner(Hedra::shifted(*M * *M, 1.0));
  EXPECT_FALSE(solver.effectiveSettings().isParameter("Preconditioner Type"));
  EXPECT_TRUE(solve(solver, A->getDomainMap(), Values(8, 1)).converged());
  Values expected = applied(*M, Values(8, 1));
  for (double& value : expected) value /= 4;
  A->resumeFill();
  A->scale(4);
  A->fillComplete();
  EXPECT_TRUE(solve(solver, A->getDomainMap(), Values(8, 1)).converged());
  EXPECT_TRUE(near(applied(*M, Values(8, 1)), expected));

  Hedra::Solver<> unpreconditioned(A, deck("LSQR"));
  EXPECT_TRUE(refuses([&] { unpreconditioned.setPreconditioner(M); }, {"LSQR"}));
  EXPECT_TRUE(solve(unpreconditioned, A->getDomainMap(), Values(8, 1)).converged());
}

HEDRA_TEST(PreconditionersStock, AFactorisationRefusesColumnsOutOfTheRowsOrder) {
  const auto backwards = Teuchos::rcp(new const Map(Teuchos::OrdinalTraits<Tpetra::global_size_t>::invalid(),
                                                    Teuchos::tuple<GO>(3, 2, 1, 0)(), 0, world()));
  const auto A = Teuchos::rcp(new Tpetra::CrsMatrix<>(evenMap(4), backwards, 1));
  for (GO i = 0; i < 4; ++i) {
    if (A->getRowMap()->isNodeGlobalElement(i)) A->insertGlobalValues(i, Teuchos::tuple(i), Teuchos::tuple(2.0));
  }
  A->fillComplete();
  EXPECT_TRUE(refuses([&] { solve(A, deck("GMRES", "ILUT"), Values(4, 2)); }, {"column map"}));
  EXPECT_TRUE(near(solve(A, deck("GMRES", "Jacobi"), Values(4, 2)).x, Values(4, 1)));
}

HEDRA_TEST(PreconditionersStock, O3AShellTakesJacobiAndChebyshevButNotIlu) {
  const Sparse T = Sparse::tridiagonal(3);
  const Hedra::Shell<> shell = shellOf(T, evenMap(3));
  for (const std::string& method : krylovMethods) {
    for (const char* preconditioner : {"Jacobi", "Chebyshev"}) {
      const Solved free = solve(shell, deck(method, preconditioner), {1, 0, 1});
      EXPECT_EQ(free.iterations, solve(T.fixed(), deck(method, preconditioner), {1, 0, 1}).iterations);
      EXPECT_TRUE(near(free.x, {1, 1, 1}, 1e-9));
    }
  }
  EXPECT_TRUE(refuses([&] { Hedra::Solver<>(shell, deck("GMRES", "RILUK")); }, {"RILUK", "matrix-free"}));
}

HEDRA_TEST(PreconditionersStock, AShellIsPreconditionedFromAnotherMatrixThatIsRefilledOrReused) {
  const Sparse entries = Sparse::diffusion(10, 0.4);
  const Values b = randomValues(100, 1);
  const Hedra::Shell<> shell = shellOf(entries, evenMap(100));
  for (const bool reuse : {false, true}) {
    Hedra::FixedMatrix<> P = entries.fixed(shell.getDomainMap());
    Hedra::Solver<> solver(shell, deck("GMRES", "RILUK").set("Reuse Preconditioner", reuse), P);
    const Solved good = solve(solver, shell.getDomainMap(), b);
    EXPECT_LT(trueResidual(entries, b, good.x), 1e-10);
    scaleRows(P, 100);
    EXPECT_EQ(solve(solver, shell.getDomainMap(), b).iterations == good.iterations, reuse);
  }
}

HEDRA_TEST(PreconditionersStock, MueLuGivesMultigridAndFollowsRefills) {
  Sparse entries = Sparse::diffusion(60);
  for (GO i = 0; i < entries.rows; ++i) entries.entries[{i, i}] = 4;
  Hedra::FixedMatrix<> A = entries.fixed();
  ParameterList settings = deck("CG", "MueLu").set("Maximum Iterations", 30);
  settings.sublist("MueLu").set("coarse: max size", 100);
  if (!HEDRA_ENABLE_MUELU) {
    EXPECT_TRUE(refuses([&] { Hedra::Solver<>(A, settings); }, {"built without"}));
    return;
  }
  const Values b = randomValues(entries.rows, 1);
  EXPECT_LT(solve(A, deck("CG", "MueLu").set("Maximum Iterations", 30), b).iterations, 20);
  Hedra::Solver<> solver(A, settings);
  for (int round = 0; round < 2; ++round) {
    const Solved solved = solve(solver, A.getDomainMap(), b);
    EXPECT_LT(solved.iterations, 20) << round;
    EXPECT_LT(trueResidual(Sparse::of(*A.crsMatrix()), b, solved.x), 1e-10);
    scaleRows(A, 1.2);
  }
}

HEDRA_TEST(PreconditionersStock, MueLuTakesAFileOrMlsKeysOnAnyRanks) {
  if (!HEDRA_ENABLE_MUELU) GTEST_SKIP() << "built without MueLu";
  const Sparse entries = Sparse::diffusion(20);
  const Hedra::FixedMatrix<> A = entries.fixed();
  const Values b = randomValues(entries.rows, 1);
  const auto mueLu = [&](const ParameterList& keys) {
    Hedra::StockPreconditioner<> M(A, "MueLu", keys);
    M.compute();
    return applied(M, b);
  };
  const auto from = [](const std::string& file) { return ParameterList().set("xml parameter file", file); };
  const TemporaryFile file(
      "muelu.xml", R"(<ParameterList><Parameter name="coarse: max size" type="int" value="9"/></ParameterList>)");
  EXPECT_EQ(mueLu(from(file.path())), mueLu(ParameterList().set("coarse: max size", 9)));
  EXPECT_TRUE(refuses([&] { mueLu(from("absent.xml")); }, {"absent.xml"}));

  ParameterList settings = deck("GMRES", "MueLu").set("Maximum Iterations", 60);
  settings.sublist("MueLu").set("parameterlist: syntax", "ml").set("coarse: type", "symmetric Gauss-Seidel");
  EXPECT_TRUE(solve(A, settings, b).converged());
}

}  // namespace Support
