#include "support/Solving.hpp"

namespace Support {

using Hedra::Status;

HEDRA_TEST(SolversVerdict, ResidentMethodsTakeTheStepsOfTheirStockTwins) {
  for (unsigned seed = 0; seed < 2; ++seed) {
    for (const std::string& method : krylovMethods) {
      const Sparse entries = Sparse::diffusion(9 + 4 * seed, method.find("CG") == method.size() - 2 ? 0 : 0.4);
      const Hedra::FixedMatrix<> A =
          entries.fixed(seed == 0 ? evenMap(entries.rows) : scatteredMap(entries.rows, seed));
      const Values b = randomValues(entries.rows, seed), guess = randomValues(entries.rows, 9);
      for (const char* preconditioner : {"None", "Jacobi", "Chebyshev"}) {
        ParameterList settings = deck(method, preconditioner);
        if (method.find("GMRES") != std::string::npos) settings.set("Num Blocks", 11);
        const Solved ours = solve(A, settings, b, guess),
                     theirs = solve(A, settings.set("Use Stock Method", true), b, guess);
        EXPECT_TRUE(ours.converged() && ours.whyStock.empty() && !theirs.whyStock.empty()) << method << ": " << ours;
        EXPECT_NEAR(ours.iterations, theirs.iterations, 2) << method << " with " << preconditioner;
        EXPECT_NEAR(ours.relativeResidual, trueResidual(entries, b, ours.x), 1e-14);
        EXPECT_EQ(solve(A, settings.set("Use Stock Method", false), b, guess).x, ours.x) << "the same bits";
      }
    }
  }
}

HEDRA_TEST(SolversVerdict, LookingSeldomGivesTheCountsAndAnswersOfLookingAlways) {
  const Sparse entries = Sparse::tridiagonal(150);
  const Hedra::FixedMatrix<> A = entries.fixed();
  const Values b = randomValues(150, 1);
  for (const std::string& method : krylovMethods) {
    ParameterList settings = deck(method, "Jacobi", 1e-3);
    Hedra::Solver<> solver(A, settings);
    const Hedra::TransferLog log;
    const Solved free = solve(solver, A.getDomainMap(), b);
    EXPECT_TRUE(ranks() > 1 || 4 * log.total().waits < free.iterations)
        << method << " waited " << log.total().waits << " times in " << free;
    const Solved capped = solve(A, settings.set("Maximum Iterations", free.iterations), b);
    EXPECT_TRUE(capped.converged() && capped.x == free.x) << method;
    EXPECT_FALSE(solve(A, settings.set("Maximum Iterations", free.iterations - 1), b).converged()) << method;
  }
}

HEDRA_TEST(SolversVerdict, ALargeSystemWithAnyRangeOfDiagonals) {
  const GO n = 300000;
  const auto map = evenMap(n);
  std::vector<GO> offsets{0}, columns;
  for (GO i = map->getMinGlobalIndex(); i <= map->getMaxGlobalIndex(); ++i) {
    for (GO j = std::max<GO>(i - 1, 0); j < std::min(i + 2, n); ++j) columns.push_back(j);
    offsets.push_back(static_cast<GO>(columns.size()));
  }
  Hedra::FixedMatrix<> A(Hedra::FixedGraph<>(map, offsets, columns));
  A.fillRows(
      "huge", KOKKOS_LAMBDA(Hedra::Row<> row) {
        for (int k = 0; k < row.size(); ++k) row[k] = 1e60 * (row.isDiagonal(k) ? 9 + uniform(row.globalIndex()) : -1);
      });
  const Values x = randomValues(n, 1), b = applied(A, x);
  for (const std::string& method : krylovMethods)
    EXPECT_TRUE(near(solve(A, deck(method, "Jacobi"), b).x, x, 1e-7)) << method;
}

HEDRA_TEST(SolversVerdict, TheSizeOfTheRightHandSideDoesNotMatter) {
  const Hedra::FixedMatrix<> A = Sparse::tridiagonal(3).fixed();
  for (const std::string& method : krylovMethods) {
    for (const double size : {1e-290, 1e290}) {
      for (const bool stock : {false, true})
        EXPECT_TRUE(
            near(solve(A, deck(method).set("Use Stock Method", stock), {size, 0, size}).x, Values(3, size), 1e-9))
            << method;
    }
  }
}

HEDRA_TEST(SolversVerdict, TheStatusNamesTheCause) {
  const Sparse T = Sparse::tridiagonal(40);
  const Values b = randomValues(40, 1);
  for (const std::string& method : krylovMethods) {
    const Solved limited = solve(T.fixed(), deck(method).set("Maximum Iterations", 5), b);
    EXPECT_TRUE(limited.status == Status::IterationLimit && limited.iterations == 5) << method << ": " << limited;
    const Solved greedy = solve(Sparse::diffusion(4).fixed(), deck(method, "None", 1e-30), randomValues(16, 1));
    EXPECT_TRUE((greedy.status == Status::Stagnation || greedy.status == Status::Breakdown) &&
                greedy.relativeResidual < 1e-14)
        << method << ": " << greedy;
  }
  for (const std::string& method : symmetricMethods) {
    EXPECT_EQ(solve(Sparse::dense({{1, 2}, {2, 1}}).fixed(), deck(method), {1, 0}).status, Status::IndefiniteOperator);
    EXPECT_EQ(solve(Sparse::dense({{-1, 0}, {0, -2}}).fixed(), deck(method, "Jacobi"), {1, 1}).status,
              Status::IndefinitePreconditioner);
  }
  EXPECT_EQ(solve(Sparse::dense({{0, 1}, {-1, 0}}).fixed(), deck("BiCGStab"), {1, 0}).status, Status::Breakdown);
  EXPECT_EQ(solve(Sparse::dense({{0, 1}, {-1, 0}}).fixed(), deck("GMRES").set("Num Blocks", 1), {1, 0}).status,
            Status::Stagnation);
  const Solved singular = solve(Sparse::dense({{1, 0}, {0, 0}}).fixed(), deck("GMRES"), {1, 1});
  EXPECT_TRUE(singular.status == Status::Breakdown && std::isfinite(singular.x[1]) &&
              std::abs(singular.x[0] - 1) < 1e-12)
      << singular;
  EXPECT_EQ(solve(T.fixed(), deck("GMRES").set("Num Blocks", 4).set("Maximum Restarts", 2), b).iterations, 12);
}

HEDRA_TEST(SolversVerdict, TolerancesAndScalings) {
  const Sparse entries = Sparse::diffusion(8);
  const Hedra::FixedMatrix<> A = entries.fixed();
  const Vector b = vectorOf(A.getRangeMap(), Values(64, 100));
  Vector x(A.getDomainMap());
  Hedra::Solver<> solver(A, deck("CG"));
  const Hedra::Result loose = solver.solve(b, x, {1e-2});
  EXPECT_TRUE(loose.converged() && loose.relativeResidual <= 1e-2 && loose.relativeResidual > 1e-4);
  const Hedra::Result absolute = solver.solve(b, x, {0, 1e-3});
  EXPECT_TRUE(absolute.converged() && absolute.residualNorm <= 1e-3 && absolute.residualNorm > 1e-5);
  EXPECT_LE(solver.solve(b, x).relativeResidual, 1e-10);
  EXPECT_TRUE(refuses([&] { std::ignore = solver.solve(b, x, {-1.0}); }, {"not negative"}));

  const Solved relativeToStart =
      solve(A, deck("CG", "None", 1e-3).set("Implicit Residual Scaling", "Norm of Initial Residual"), Values(64, 1),
            Values(64, 1e6));
  EXPECT_TRUE(relativeToStart.converged() && relativeToStart.relativeResidual > 1);

  Vector both(b, Teuchos::Copy);
  EXPECT_TRUE(solver.solve(both, both).converged());
  EXPECT_TRUE(near(both, gathered(x), 1e-8));
  Vector other(evenMap(80));
  EXPECT_TRUE(refuses([&] { std::ignore = solver.solve(b, other); }, {"x must be on", "64 entries", "80 entries"}));
  EXPECT_TRUE(refuses([&] { Hedra::Solver<>(Sparse::random(3, 5, 1).fixed()); }, {"square", "3 by 5"}));
}

HEDRA_TEST(SolversVerdict, HistoryMonitorAndProgressLinesAgree) {
  const Hedra::FixedMatrix<> A = Sparse::diffusion(12).fixed();
  const auto out = Teuchos::rcp(new std::ostringstream);
  Hedra::Solver<> solver(
      A, deck("GMRES").set("Verbosity", 41).set("Output Frequency", 10).set<RCP<std::ostream>>("Output Stream", out));
  std::vector<int> heard;
  solver.setMonitor([&](int, const Hedra::Sample& sample) { heard.push_back(sample.iteration); });
  const Solved solved = solve(solver, A.getDomainMap(), randomValues(144, 1));
  ASSERT_GT(solved.iterations, 30);
  ASSERT_EQ(solved.history.size(), solved.iterations + 1U);
  for (int k = 0; k <= solved.iterations; ++k) {
    EXPECT_TRUE(heard.at(k) == k && solved.history[k].iteration == k &&
                (k == 0 || solved.history[k].residual < solved.history[k - 1].residual));
  }
  EXPECT_DOUBLE_EQ(solved.history.back().residual, solved.relativeResidual);
  const std::string lines = out->str();
  EXPECT_EQ(std::count(lines.begin(), lines.end(), '\n'), rank() == 0 ? solved.iterations / 10 + 2 : 0) << lines;
}

HEDRA_TEST(SolversVerdict, APureNeumannProblemWithItsNullSpace) {
  Sparse entries = Sparse::tridiagonal(30);
  entries.entries[{0, 0}] = entries.entries[{29, 29}] = 1;
  const Hedra::FixedMatrix<> A = entries.fixed();
  Values x = randomValues(30, 1);
  const double mean = std::accumulate(x.begin(), x.end(), 0.0) / 30;
  for (double& value : x) value -= mean;
  Values b = entries.times(x);
  for (const std::string& method : krylovMethods) {
    EXPECT_TRUE(near(solve(A, deck(method, "Jacobi").set("Null Space", "Constant"), b, Values(30, 5)).x, x, 1e-7))
        << method;
  }
  Hedra::Solver<> solver(A, deck("CG", "Jacobi"));
  solver.setNullSpace(vectorOf(A.getDomainMap(), Values(30, -7)));
  for (double& value : b) value += 0.01;
  const Solved inconsistent = solve(solver, A.getDomainMap(), b);
  EXPECT_TRUE(inconsistent.status == Status::Inconsistent && near(inconsistent.x, x, 1e-7)) << inconsistent;
  EXPECT_TRUE(refuses([&] { solver.setNullSpace(Vector(A.getDomainMap())); }, {"not zero"}));
  Values offset = x;
  for (double& value : offset) value += 5;
  EXPECT_TRUE(near(solve(solver, A.getDomainMap(), entries.times(x), offset).x, x))
      << "no iteration, and the old null space";
  EXPECT_FALSE(solver.effectiveSettings().isParameter("Null Space"));
}

HEDRA_TEST(SolversVerdict, FlexibleGmresTakesAPreconditionerThatChanges) {
  const Sparse entries = Sparse::diffusion(10, 0.4);
  const Hedra::FixedMatrix<> A = entries.fixed();
  Hedra::Solver<> inner(A, deck("BiCGStab", "None", 0.05)), outer(A, deck("Flexible GMRES"));
  outer.setPreconditioner(Hedra::Shell<>(A.getDomainMap(), [&](const Vector& r, Vector& z) {
    z.putScalar(0);
    EXPECT_TRUE(inner.solve(r, z).converged());
  }));
  const Solved solved = solve(outer, A.getDomainMap(), Values(100, 1));
  EXPECT_TRUE(solved.iterations <= 8 && trueResidual(entries, Values(100, 1), solved.x) <= 1e-10) << solved;
}

}  // namespace Support
