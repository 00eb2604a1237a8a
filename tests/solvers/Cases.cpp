// Small systems on which other libraries have gone wrong.
#include <Hedra_Field.hpp>
#include <Hedra_Statement.hpp>

#include "support/Solving.hpp"

namespace Support {

// Every Krylov method, resident and stock.
std::vector<ParameterList> everyWay(double tolerance = 1e-10) {
  std::vector<ParameterList> decks;
  for (const std::string& method : krylovMethods) {
    for (const bool stock : {false, true})
      decks.push_back(deck(method, "None", tolerance).set("Use Stock Method", stock));
  }
  return decks;
}

std::string nameOf(const ParameterList& settings) {
  return text(settings.get<std::string>("Solver Type"), settings.get<bool>("Use Stock Method") ? " (stock)" : "");
}

HEDRA_TEST(SolversCases, O1O2AShellPreconditionerWithAHostFilledDiagonal) {
  const Sparse T = Sparse::tridiagonal(3), general = Sparse::dense({{2, 3}, {5, 7}});
  for (const auto& [method, entries, right, answer] : {std::tuple{"GMRES", general, Values{11, 13}, Values{-38, 29}},
                                                       {"BiCGStab", general, {11, 13}, {-38, 29}},
                                                       {"Richardson", T, {1, 0, 1}, {1, 1, 1}},
                                                       {"CG", T, {1, 0, 1}, {1, 1, 1}}}) {
    for (const bool stock : {false, true}) {
      const Hedra::FixedMatrix<> A = entries.fixed();
      const Vector diagonal = vectorOf(A.getDomainMap(), entries.diagonal()), b = vectorOf(A.getDomainMap(), right);
      Hedra::Solver<> solver(A, deck(method, "None", 1e-12).set("Use Stock Method", stock));
      solver.setPreconditioner(Hedra::Shell<>(A.getDomainMap(), [&](const Vector& r, Vector& z) {
        Hedra::field(z) <<= Hedra::field(r) / Hedra::field(diagonal);
      }));
      Vector x(A.getDomainMap());
      const auto round = [&] {
        Hedra::field(x) <<= 0;
        EXPECT_TRUE(solver.solve(b, x).converged());
      };
      stock ? round() : expectResident(round, 1);
      EXPECT_EQ(Hedra::residence(diagonal), Hedra::Residence::Both);
      EXPECT_TRUE(near(x, answer, 1e-9)) << method;
    }
  }
}

HEDRA_TEST(SolversCases, S1AFarGuessDoesNotLoosenTheTolerance) {
  const Hedra::FixedMatrix<> A = Sparse::dense({{1, 0}, {0, 2}}).fixed();
  for (const ParameterList& settings : everyWay(1e-5)) {
    const Solved solved = solve(A, settings, {1, 2}, {0, 1e8});
    EXPECT_TRUE(solved.converged() && near(solved.x, {1, 1}, 3e-5)) << nameOf(settings) << ": " << solved;
  }
}

HEDRA_TEST(SolversCases, S2NothingToDo) {
  const Hedra::FixedMatrix<> A = Sparse::tridiagonal(3).fixed();
  std::vector<ParameterList> decks = everyWay();
  decks.push_back(deck("Richardson", "Jacobi").set("Use Stock Method", false));
  for (const ParameterList& settings : decks) {
    const Solved exact = solve(A, settings, {1, 0, 1}, {1, 1, 1}), zero = solve(A, settings, {0, 0, 0}, {4, 5, 6});
    EXPECT_TRUE(exact.converged() && exact.iterations == 0 && near(exact.x, {1, 1, 1}, 0)) << nameOf(settings);
    EXPECT_TRUE(zero.converged() && zero.iterations == 0 && zero.relativeResidual == 0 && near(zero.x, {0, 0, 0}, 0))
        << nameOf(settings);
    MultiVector B(A.getRangeMap(), 2), X(A.getDomainMap(), 2);
    Tpetra::deep_copy(*B.getVectorNonConst(1), vectorOf(B.getMap(), {1, 0, 1}));
    const Hedra::Result both = Hedra::Solver<>(A, settings).solve(B, X);
    EXPECT_TRUE(both.converged() && both.columns.size() == 2 && both.columns[0].iterations == 0 && both.iterations > 0)
        << nameOf(settings);
    EXPECT_TRUE(near(gathered(X, 0), {0, 0, 0}, 0) && near(gathered(X, 1), {1, 1, 1}, 1e-9)) << nameOf(settings);
  }
}

HEDRA_TEST(SolversCases, S3AnExactHitIsNoBreakdown) {
  Sparse A{6, 6};
  for (GO i = 0; i < 6; ++i) A.entries[{i, i}] = i % 2 == 0 ? 2 : 3;
  for (const std::string& method : krylovMethods) {
    for (const char* preconditioner : {"None", "Jacobi"}) {
      const Solved solved = solve(A.fixed(), deck(method, preconditioner), {1, 2, 2, 3, 3, 4});
      EXPECT_TRUE(solved.converged() && solved.iterations <= 2 && near(solved.x, {0.5, 2.0 / 3, 1, 1, 1.5, 4.0 / 3}))
          << method << ": " << solved;
    }
  }
}

HEDRA_TEST(SolversCases, S4ANanHasAStatusOfItsOwnAndTheNextSolveWorks) {
  Hedra::FixedMatrix<> A = Sparse::tridiagonal(3).fixed();
  bool poisoned = false;
  const Hedra::Shell<> M(A.getDomainMap(), [&](const Vector& r, Vector& z) {
    Hedra::field(z) <<= Hedra::field(r) * (poisoned ? notANumber : 1);
  });
  for (const ParameterList& settings : everyWay()) {
    Hedra::Solver<> solver(A, settings);
    solver.setPreconditioner(M);
    for (const bool inB : {true, false}) {
      poisoned = !inB;
      const Solved bad = solve(solver, A.getDomainMap(), {1, inB ? notANumber : 0, 1}, {7, 8, 9});
      EXPECT_TRUE(bad.status == Hedra::Status::NonFinite || (!inB && !bad.whyStock.empty() && !bad.converged()))
          << nameOf(settings) << ": " << bad;
      EXPECT_TRUE(near(bad.x, {7, 8, 9}, 0)) << nameOf(settings);
      poisoned = false;
      EXPECT_TRUE(near(solve(solver, A.getDomainMap(), {1, 0, 1}).x, {1, 1, 1}, 1e-9)) << nameOf(settings);
    }
  }
}

HEDRA_TEST(SolversCases, S8AZeroDiagonalIsNamedAndPlainGmresCopes) {
  const Sparse absent = Sparse::dense({{0, 1}, {1, 0}});
  Sparse stored = absent;
  stored.entries[{0, 0}] = stored.entries[{1, 1}] = 0;
  for (const Sparse& entries : {absent, stored}) {
    for (const char* preconditioner : {"Jacobi", "Chebyshev"}) {
      for (const bool stock : {false, true}) {
        EXPECT_TRUE(refuses(
            [&] {
              solve(entries.fixed(), deck("GMRES", preconditioner).set("Use Stock Preconditioner", stock), {1, 2});
            },
            {"row 0", "zero"}));
      }
    }
    EXPECT_TRUE(near(solve(entries.fixed(), {}, {1, 2}).x, {2, 1}));
  }
}

HEDRA_TEST(SolversCases, A7A10TheNextSolveUsesARefillsDiagonal) {
  Hedra::FixedMatrix<> A = Sparse::tridiagonal(3).fixed();
  Hedra::Solver<> solver(A, deck("Richardson", "Jacobi"));
  const Solved before = solve(solver, A.getDomainMap(), {1, 0, 1});
  EXPECT_TRUE(near(before.x, {1, 1, 1}, 1e-9));
  A.updateRows(
      "double", KOKKOS_LAMBDA(Hedra::Row<> row) {
        for (int k = 0; k < row.size(); ++k) row[k] *= 2;
      });
  // With the old diagonal this iteration would diverge.
  const Solved after = solve(solver, A.getDomainMap(), {1, 0, 1});
  EXPECT_TRUE(after.iterations == before.iterations && near(after.x, {0.5, 0.5, 0.5}, 1e-9));
}

#ifdef KOKKOS_ENABLE_CUDA
__global__ void writeScaledT(Hedra::DeviceCsr<> csr, const double* T, double factor) {
  for (const long long start = clock64(); clock64() - start < 2000000;) {
  }
  if (threadIdx.x < csr.entries) csr.values[threadIdx.x] = factor * T[threadIdx.x];
}
#endif

HEDRA_TEST(SolversCases, A11ValuesWrittenThroughRawPointersOnTheUsersStream) {
  Hedra::FixedMatrix<> A = Sparse::tridiagonal(3).fixed(), T = Sparse::tridiagonal(3).fixed();
  const Hedra::DeviceCsr<> csr = A.deviceCsr();
  const double* source = T.deviceCsr().values;
  const OtherInstance users;
  for (const char* preconditioner : {"Jacobi", "ILUT"}) {
    Hedra::Solver<> solver(A, deck("GMRES", preconditioner));
    for (int round = 1; round <= 4; ++round) {
      A.crsMatrix()->getLocalMatrixHost();  // after which Tpetra takes its host copy for the newer one
#ifdef KOKKOS_ENABLE_CUDA
      writeScaledT<<<1, 32, 0, users.exec.cuda_stream()>>>(csr, source, round);
#else
      for (std::size_t k = 0; k < csr.entries; ++k) csr.values[k] = round * source[k];
#endif
      round % 2 == 0 ? A.valuesChanged() : A.valuesChanged(users.exec);
      EXPECT_TRUE(near(solve(solver, A.getDomainMap(), {1, 0, 1}).x, Values(3, 1.0 / round), 1e-9));
    }
  }
}

HEDRA_TEST(SolversCases, A6EveryMethodAndPreconditionerStaysResident) {
  Hedra::FixedMatrix<> A = Sparse::diffusion(6).fixed();
  const Hedra::DeviceCsr<> before = A.deviceCsr();
  Vector b = vectorOf(A.getRangeMap(), randomValues(36, 1)), x(A.getDomainMap());
  std::vector<std::string> methods = krylovMethods;
  methods.emplace_back("Richardson");
  for (const std::string& method : methods) {
    for (const ParameterList& settings :
         {deck(method, "Jacobi", 1e-6), deck(method, "Chebyshev", 1e-6).set("chebyshev: degree", 3),
          deck(method, "Block Jacobi", 1e-6).set("partitioner: local parts", -3).set("relaxation: sweeps", 2),
          deck(method, "Jacobi", 1e-6).set("relaxation: use l1", true).set("relaxation: sweeps", 3)}) {
      Hedra::Solver<> solver(A, settings);
      int round = 0;
      expectResident(
          [&] {
            const auto u = A.ghosted(x);
            const double shift = 5 + ++round % 7;
            A.fillRows(
                "refill", KOKKOS_LAMBDA(Hedra::Row<> row) {
                  for (int k = 0; k < row.size(); ++k)
                    row[k] = row.isDiagonal(k) ? shift : -1 / (1 + u(row.index()) * u(row.column(k)) * 0.1);
                });
            const Hedra::Result result = solver.solve(b, x);
            EXPECT_TRUE(result.converged() && result.iterations > 0) << method << ": " << result;
          },
          method == "CG" && settings.numParams() == 3 ? 100 : 1);
    }
  }
  EXPECT_EQ(A.deviceCsr().values, before.values);
}

}  // namespace Support
