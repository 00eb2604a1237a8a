// Hedra inside programs that use Belos or Stratimikos themselves, and Belos's methods inside Hedra.
#include <BelosSolverFactory_Tpetra.hpp>
#include <Hedra_Belos.hpp>
#include <Hedra_Jacobi.hpp>

#include "support/Solving.hpp"

#if HEDRA_ENABLE_STRATIMIKOS
#include <Hedra_Stratimikos.hpp>
#include <Stratimikos_DefaultLinearSolverBuilder.hpp>
#include <Thyra_LinearOpWithSolveFactoryHelpers.hpp>
#include <Thyra_TpetraThyraWrappers.hpp>
#endif

namespace Support {

HEDRA_TEST(SolversInterfaces, APlainBelosProgramGetsResidentMethodsFromTheFactory) {
  Hedra::registerWithBelos();
  Belos::SolverFactory<double, MultiVector, Tpetra::Operator<>> factory;
  EXPECT_TRUE(Teuchos::rcp_dynamic_cast<Hedra::BelosManager<>>(factory.create("CG", Teuchos::null)).is_null());
  const Sparse entries = Sparse::diffusion(7);
  const auto A = entries.stock(scatteredMap(49, 1));
  const Values b = randomValues(49, 1);
  const RCP<const Tpetra::Operator<>> own = Teuchos::rcp(new Hedra::Jacobi<>(A)),
                                      foreign = Teuchos::rcp(new Hedra::Shell<>(
                                          A->getDomainMap(), [&](const Vector&r, Vector&z) { own->apply(r, z); }));
  int side = 0;
  for (const char* name : {"HEDRA CG", "HEDRA PIPELINED CG", "Hedra GMRES", "HEDRA FLEXIBLE GMRES", "HEDRA BICGSTAB",
                           "HEDRA RICHARDSON"}) {
    const auto manager = factory.create(
        name,
        Teuchos::parameterList(ParameterList().set("Convergence Tolerance", 1e-4).set("Maximum Iterations", 500)));
    const auto x = Teuchos::rcp(new MultiVector(A->getDomainMap(), 1));
    const auto problem = Teuchos::rcp(new Belos::LinearProblem<double, MultiVector, Tpetra::Operator<>>(
        A, x, Teuchos::rcp(new Vector(vectorOf(A->getRangeMap(), b)))));
    if (side % 3 != 1) problem->setLeftPrec(side % 2 == 0 ? own : foreign);
    if (side++ % 3 != 0) problem->setRightPrec(foreign);
    problem->setProblem();
    manager->setProblem(problem);
    for (const double tolerance : {1e-4, 1e-9}) {
      manager->setParameters(Teuchos::parameterList(ParameterList().set("Convergence Tolerance", tolerance)));
      EXPECT_EQ(manager->solve(), Belos::Converged) << name;
      EXPECT_NEAR(manager->achievedTol(), trueResidual(entries, b, gathered(*x)), 1e-14);
      EXPECT_TRUE(manager->achievedTol() <= tolerance && manager->getNumIters() > 0);
    }
  }
  EXPECT_TRUE(
      refuses([&] { factory.create("HEDRA CG", Teuchos::parameterList(ParameterList().set("Maximum Iteration", 1))); },
              {"Maximum Iterations"}));
}

HEDRA_TEST(SolversInterfaces, S5EveryMethodOnEverySideConvergesOrIsRefusedAtSetUp) {
  const Sparse entries = Sparse::diffusion(7);
  const Hedra::FixedMatrix<> A = entries.fixed();
  const Values b = randomValues(49, 1);
  for (const std::string method : {"CG",
                                   "Block CG",
                                   "Pipelined CG",
                                   "GMRES",
                                   "Block GMRES",
                                   "Flexible GMRES",
                                   "BiCGStab",
                                   "Richardson",
                                   "MINRES",
                                   "TFQMR",
                                   "Pseudo Block TFQMR",
                                   "GCRODR",
                                   "LSQR",
                                   "PCPG",
                                   "Hybrid Block GMRES",
                                   "TPETRA CG SINGLE REDUCE",
                                   "TPETRA GMRES",
                                   "TPETRA GMRES PIPELINE",
                                   "TPETRA GMRES SINGLE REDUCE",
                                   "TPETRA GMRES S-STEP"}) {
    for (int variant = method == "Richardson" ? 2 : 0; variant < 6; ++variant) {
      const bool left = variant >= 4, preconditioned = variant >= 2;
      const ParameterList settings = deck(method, preconditioned ? "Jacobi" : "None", 1e-8)
                                         .set("Preconditioner Side", left ? "Left" : "Right")
                                         .set("Use Stock Method", variant % 2 != 0);
      if ((left && (method == "BiCGStab" || method == "Flexible GMRES")) || (preconditioned && method == "LSQR")) {
        EXPECT_TRUE(refuses([&] { Hedra::Solver<>(A, settings); }, {method}));
        continue;
      }
      Hedra::Solver<> solver(A, settings);
      for (const Values& right : {b, Values(49, 1)}) {
        const Solved solved = solve(solver, A.getDomainMap(), right);
        EXPECT_TRUE(solved.converged() && trueResidual(entries, right, solved.x) <= 1e-8)
            << method << ", variant " << variant << ": " << solved;
      }
    }
  }
}

#if HEDRA_ENABLE_STRATIMIKOS
HEDRA_TEST(SolversInterfaces, AThyraProgramSelectsHedraInItsDeck) {
  const Sparse entries = Sparse::diffusion(7, 0.2);
  const auto A = entries.stock(evenMap(49));
  const auto settings = Teuchos::parameterList();
  settings->set("Linear Solver Type", "Hedra").set("Preconditioner Type", "None");
  settings->sublist("Linear Solver Types").sublist("Hedra") = deck("BiCGStab", "Jacobi");
  Stratimikos::DefaultLinearSolverBuilder builder;
  Hedra::registerWithStratimikos(builder);
  builder.setParameterList(settings);
  const auto factory = builder.createLinearSolveStrategy("");
  const auto solver =
      Thyra::linearOpWithSolve<double>(*factory, Thyra::createConstLinearOp(RCP<const Tpetra::Operator<>>(A)));

  const Values b = randomValues(49, 1);
  const auto x = Teuchos::rcp(new Vector(A->getDomainMap()));
  const auto right = Thyra::createConstVector(RCP<const Vector>(new Vector(vectorOf(A->getRangeMap(), b))));
  const Thyra::SolveCriteria<double> loose(
      {Thyra::SOLVE_MEASURE_NORM_RESIDUAL, Thyra::SOLVE_MEASURE_NORM_INIT_RESIDUAL}, 1e-3);
  const auto first = solver->solve(Thyra::NOTRANS, *right, Thyra::createVector(x).ptr(), Teuchos::ptrFromRef(loose));
  EXPECT_TRUE(first.solveStatus == Thyra::SOLVE_STATUS_CONVERGED && first.achievedTol <= 1e-3 &&
              first.achievedTol > 1e-6)
      << first.message;
  EXPECT_NE(
      solver->solve(Thyra::NOTRANS, *right, Thyra::createVector(x).ptr()).message.find("HEDRA BICGSTAB: converged"),
      std::string::npos);
  EXPECT_LE(trueResidual(entries, b, gathered(*x)), 1e-10);

  const auto B = Teuchos::rcp(new MultiVector(A->getRangeMap(), 2)),
             X = Teuchos::rcp(new MultiVector(A->getDomainMap(), 2));
  B->getVectorNonConst(0)->putScalar(1);
  B->getVectorNonConst(1)->putScalar(1e-20);
  const auto both = solver->solve(Thyra::NOTRANS, *Thyra::createMultiVector(B), Thyra::createMultiVector(X).ptr(),
                                  Teuchos::ptrFromRef(loose));
  EXPECT_TRUE(both.solveStatus == Thyra::SOLVE_STATUS_CONVERGED && both.achievedTol <= 1e-3) << both.message;
  EXPECT_LE(trueResidual(entries, Values(49, 1e-20), gathered(*X, 1)), 1e-3);

  factory->getNonconstParameterList()->set("Solver Type", "GMRES");
  Thyra::initializeOp<double>(*factory, Thyra::createConstLinearOp(RCP<const Tpetra::Operator<>>(A)), solver.ptr());
  EXPECT_NE(solver->solve(Thyra::NOTRANS, *right, Thyra::createVector(x).ptr()).message.find("GMRES"),
            std::string::npos);
}
#endif

}  // namespace Support
