// Applies, iterations and whole jobs.
#include <BelosSolverFactory_Tpetra.hpp>
#include <Ifpack2_Details_Factory.hpp>

#include "Peers.hpp"
#include "Problems.hpp"

namespace Bench {
namespace {

using Hedra::Detail::workVector;

Teuchos::ParameterList deckFor(const std::string& method, double tolerance, int iterations) {
  return Teuchos::ParameterList()
      .set("Solver Type", method)
      .set("Preconditioner Type", "Jacobi")
      .set("Convergence Tolerance", tolerance)
      .set("Maximum Iterations", iterations);
}

// Tpetra, Belos and Ifpack2 with nothing of Hedra's.
struct StockSolver {
  StockSolver(const RCP<const Tpetra::CrsMatrix<>>& A, const std::string& method, double tolerance, int iterations) {
    const auto keys = Teuchos::parameterList();
    keys->set("Convergence Tolerance", tolerance).set("Maximum Iterations", iterations);
    if (method.find("GMRES") != std::string::npos)
      keys->set("Num Blocks", 30).set("Orthogonalization", method[0] == 'T' ? "ICGS" : "DGKS");
    manager = Belos::SolverFactory<double, MultiVector, Tpetra::Operator<>>().create(method, keys);
    jacobi = Ifpack2::Details::Factory<double, int, GO, Hedra::DefaultNode>().create("RELAXATION", A);
    jacobi->initialize();
    problem.setOperator(A);
    problem.setRightPrec(jacobi);
  }

  int solve(const Vector& b, Vector& x) {
    x.putScalar(0);
    problem.setProblem(Teuchos::rcpFromRef(x), Teuchos::rcpFromRef(b));
    manager->setProblem(Teuchos::rcpFromRef(problem));
    manager->solve();
    return manager->getNumIters();
  }

  RCP<Ifpack2::Preconditioner<>> jacobi;
  Belos::LinearProblem<double, MultiVector, Tpetra::Operator<>> problem;
  RCP<Belos::SolverManager<double, MultiVector, Tpetra::Operator<>>> manager;
};

struct Unknowns {
  explicit Unknowns(const RCP<const Map>& map) : b(workVector<Vector>("b", map)), x(workVector<Vector>("x", map)) {
    Hedra::field(b) <<= 1;
  }

  double residual(const Tpetra::Operator<>& A) const {
    Vector r(b, Teuchos::Copy);
    A.apply(x, r, Teuchos::NO_TRANS, -1, 1);
    return r.norm2() / b.norm2();
  }

  Vector b, x;
};

// The time includes the solve's first and last residuals and its stopping tests.
Iteration hedraIteration(const Run& run, const Hedra::OperatorRef<>& A, const std::string& method) {
  Hedra::Solver<> solver(A, deckFor(method, 0, iterationsTimed).set("Reuse Preconditioner", true));
  Unknowns u(A->getRangeMap());
  Hedra::Result result;
  const double seconds = run.seconds([&] {
    Hedra::field(u.x) <<= 0;
    result = solver.solve(u.b, u.x);
  });
  return {{"Hedra", seconds / result.iterations}, result.relativeResidual};
}

std::vector<Iteration> peerIterations(const Run& run, Hedra::FixedMatrix<>& A, const std::string& method) {
  std::vector<Iteration> all;
  for (const auto peer : {vendorIteration, petscIteration, stockIteration}) {
    for (const Iteration& iteration : peer(run, A, method)) all.push_back(iteration);
  }
  return all;
}

void reportIteration(const Run& run, const std::string& variant, const Iteration& ours, double bytes,
                     const std::vector<Iteration>& peers,
                     const std::vector<std::pair<std::string, double>>& figures = {}) {
  constexpr double roundingLevel = 1e-9;
  std::vector<Timing> timings;
  for (const Iteration& peer : peers) {
    // BiCGStab amplifies rounding, so its residuals agree only in size. CG's oscillates, and feels the rounded weights
    // of Hedra's Jacobi.
    run.check(peer.timing.name, ours.residual + roundingLevel, peer.residual + roundingLevel,
              run.name == "bicgstab" ? 0.99 : 0.1);
    timings.push_back(peer.timing);
  }
  run.report(variant, ours.timing.seconds, bytes, timings, figures);
}

template <class Physics>
void timeStencilCg(const Run& run, const Hedra::Grid<3>& grid, const Physics& physics) {
  using namespace Hedra;
  std::optional<PeakMemory> memory(std::in_place);
  const CellField<3> k("k", grid), like("u", grid);
  k <<= 1 + 0.5 * sin(40 * grid.x() + 30 * grid.y() * grid.z());
  like.setDirichlet(Side::All, 0.0);
  const auto free = stencilOperator(like, [&](auto u) { return physics(k, u); });
  const Iteration ours = hedraIteration(run, free, "cg");
  const double freeBytes = memory->peak();
  FixedMatrix<> A = free.assemble();
  const double matrixBytes = 12 * entriesIn(A) + 8 * rowsIn(A) + static_cast<double>(A.graph().analysisBytes());
  memory.reset();
  run.check("the assembled solve", ours.residual + 1e-9, hedraIteration(run, A, "cg").residual + 1e-9, 0.02);
  reportIteration(run, "stencil", ours, 84 * rowsIn(A), peerIterations(run, A, "cg"),
                  {{"share_of_assembled_memory", freeBytes / (freeBytes + matrixBytes)}});
}

}  // namespace

std::vector<Iteration> stockIteration(const Run& run, Hedra::FixedMatrix<>& A, const std::string& method) {
  if (!run.slowPeers) return {};
  const std::map<std::string, std::vector<std::string>> variants{{"cg", {"CG", "BLOCK CG", "TPETRA CG SINGLE REDUCE"}},
                                                                 {"bicgstab", {"BICGSTAB"}},
                                                                 {"gmres", {"GMRES", "TPETRA GMRES SINGLE REDUCE"}}};
  Unknowns u(A.getRangeMap());
  Iteration best{{"stock", HUGE_VAL}, 0};
  for (const std::string& variant : variants.at(method)) {
    StockSolver solver(A.crsMatrix(), variant, 1e-300, iterationsTimed);
    solver.jacobi->compute();
    int iterations = 0;
    const double seconds = run.seconds([&] { iterations = solver.solve(u.b, u.x); }) / iterations;
    if (seconds < best.timing.seconds) best = {{"stock", seconds}, u.residual(A)};
  }
  return {best};
}

void apply(const Run& run) {
  Hedra::FixedMatrix<> A = matrixOf(run);
  for (const int count : {1, 4, 8}) {
    auto X = workVector<MultiVector>("X", A.getDomainMap(), count),
         Y = workVector<MultiVector>("Y", A.getRangeMap(), count);
    auto theirs = workVector<MultiVector>("Y", A.getRangeMap(), count);
    fillWithNoise(X);
    const double seconds = run.seconds([&] { A.apply(X, Y); });
    std::vector<Timing> peers{{"stock", run.seconds([&] { A.crsMatrix()->apply(X, theirs); })}};
    run.check("stock", Y, theirs);
    for (const auto peer : {vendorApply, petscApply}) {
      for (const Timing& timing : peer(run, A, X, Y)) peers.push_back(timing);
    }
    run.report(count == 1 ? "" : text(count, " vectors"), seconds, 8 * entriesIn(A) + 16 * count * rowsIn(A), peers);
  }
}

void applyTransposed(const Run& run) {
  const Hedra::FixedMatrix<> A = matrixOf(run);
  const Vector x = signature(A);
  auto y = workVector<Vector>("y", A.getDomainMap()), theirs = workVector<Vector>("y", A.getDomainMap());
  const double seconds = run.seconds([&] { A.apply(x, y, Teuchos::TRANS); });
  const double stock = run.seconds([&] { A.crsMatrix()->apply(x, theirs, Teuchos::TRANS); });
  run.check("stock", y, theirs);
  run.report("", seconds, 8 * entriesIn(A) + 16 * rowsIn(A), {{"stock", stock}});
}

void krylov(const Run& run) {
  Hedra::FixedMatrix<> A = matrixOf(run);
  const std::vector<Iteration> peers = peerIterations(run, A, run.name);
  const double sweeps = run.name == "bicgstab" ? 2 : 1, vectorBytes = run.name == "cg"      ? 76
                                                                      : run.name == "gmres" ? 300
                                                                                            : 168;
  reportIteration(run, "", hedraIteration(run, A, run.name), sweeps * 8 * entriesIn(A) + vectorBytes * rowsIn(A),
                  peers);
  if (run.name != "cg" || (run.problem != "7pt" && run.problem != "27pt")) return;
  reportIteration(run, "packed symmetric", hedraIteration(run, Hedra::PackedSymmetric<>(A), "cg"),
                  4 * entriesIn(A) + 80 * rowsIn(A), peers);
  reportIteration(run, "pipelined", hedraIteration(run, A, "Pipelined CG"), 8 * entriesIn(A) + 172 * rowsIn(A), peers);
  reportIteration(run, "row functor", hedraIteration(run, Hedra::rowOperator(A.graph(), entriesOf(run)), "cg"),
                  76 * rowsIn(A), peers);
}

void matrixFreeCg(const Run& run) {
  using namespace Hedra;
  const Grid<3> grid(run.comm, {run.n, run.n, run.n});
  if (run.problem == "7pt") return timeStencilCg(run, grid, [](auto k, auto u) { return -div(interp(k) * grad(u)); });
  timeStencilCg(run, grid, [](auto k, auto u) { return sumOverNeighbours((k + neighbour(k)) * (u - neighbour(u))); });
}

void chebyshev(const Run& run) {
  const Hedra::FixedMatrix<> A = matrixOf(run);
  const auto keys = Teuchos::ParameterList().set("chebyshev: degree", 3).set("chebyshev: max eigenvalue", 2.0);
  const Hedra::Chebyshev<> ours(A, keys);
  const auto stock =
      Ifpack2::Details::Factory<double, int, GO, Hedra::DefaultNode>().create("CHEBYSHEV", A.crsMatrix());
  stock->setParameters(keys);
  stock->initialize();
  stock->compute();
  const Vector r = signature(A);
  auto z = workVector<Vector>("z", r.getMap()), theirs = workVector<Vector>("z", r.getMap());
  const double seconds = run.seconds([&] { ours.apply(r, z); }),
               stockSeconds = run.seconds([&] { stock->apply(r, theirs); });
  run.check("stock", z, theirs);
  run.report("degree 3", seconds, 16 * entriesIn(A) + 96 * rowsIn(A), {{"stock", stockSeconds}});
}

// What crosses in one iteration, on the busiest rank: a long solve's counts less a short one's.
void traffic(const Run& run) {
  const Hedra::FixedMatrix<> A = matrixOf(run);
  for (const char* method : {"CG", "Pipelined CG", "BiCGStab", "GMRES"}) {
    Hedra::TransferLog log;
    for (const int iterations : {iterationsTimed / 2, iterationsTimed}) {
      Hedra::Solver<> solver(A, deckFor(method, 0, iterations));
      Unknowns u(A.getRangeMap());
      run.check("the limit", solver.solve(u.b, u.x).iterations, iterations);
      Hedra::field(u.x) <<= 0;
      const auto stage = log.stage(text(iterations));
      run.check("the limit", solver.solve(u.b, u.x).iterations, iterations);
    }
    const Hedra::Transfers shorter = log[text(iterationsTimed / 2)], longer = log[text(iterationsTimed)];
    const auto each = [&](auto kind, auto part) {
      return Hedra::Detail::reduced(
          *run.comm, Teuchos::REDUCE_MAX,
          2.0 * static_cast<double>(longer.*kind.*part - shorter.*kind.*part) / iterationsTimed);
    };
    using Hedra::Tally;
    using Hedra::Transfers;
    run.report(method, longer.seconds / iterationsTimed, 0, {},
               {{"messages", each(&Transfers::messages, &Tally::count)},
                {"message_bytes", each(&Transfers::messages, &Tally::bytes)},
                {"reductions", each(&Transfers::reductions, &Tally::count)},
                {"buffer_bytes_to_host", each(&Transfers::buffersToHost, &Tally::bytes)},
                {"array_bytes_to_host", each(&Transfers::toHost, &Tally::bytes)}});
  }
}

// Graph, matrix, fill and a fixed number of CG iterations, at the run's size and at about ten times its rows.
void scaling(const Run& run) {
  const auto measure = [](const Run& at) {
    std::array<double, 2> secondsAndBytes{HUGE_VAL, 0};
    for (int repeat = 0; repeat < 2; ++repeat) {
      const PeakMemory memory;
      const double seconds = at.once([&] {
        Hedra::FixedMatrix<> A(graphOf(at));
        A.fillRows("entries", entriesOf(at));
        Unknowns u(A.getRangeMap());
        at.check("the limit", Hedra::Solver<>(A, deckFor("CG", 0, iterationsTimed)).solve(u.b, u.x).iterations,
                 iterationsTimed);
      });
      secondsAndBytes = {std::min(secondsAndBytes[0], seconds), memory.peak()};
    }
    return secondsAndBytes;
  };
  Run tenfold = run;
  tenfold.n = static_cast<int>(std::lround(run.n * std::cbrt(10.0)));
  const auto small = measure(run), large = measure(tenfold);
  run.report("", small[0], 0, {},
             {{"times_the_rows", std::pow(1.0 * tenfold.n / run.n, 3)},
              {"times_the_time", large[0] / small[0]},
              {"times_the_memory", large[1] / small[1]}});
}

// Twenty steps of refill, refresh and CG to 1e-8, from a finished CrsGraph on.
void job(const Run& run) {
  constexpr int steps = 20, mostIterations = 10000;
  constexpr double tolerance = 1e-8;
  const RCP<const Tpetra::CrsGraph<>> graph = graphOf(run).crsGraph();
  const Entries entries = entriesOf(run);
  Unknowns u(graph->getRowMap());
  int iterations = 0;
  const auto withHedra = [&](const Teuchos::ParameterList& deck) {
    return run.once([&] {
      Hedra::FixedMatrix<> A(graph);
      Hedra::Solver<> solver(A, deck);
      for (int step = 0; step < steps; ++step) {
        A.fillRows("entries", entries);
        Hedra::field(u.x) <<= 0;
        const Hedra::Result result = solver.solve(u.b, u.x);
        run.check("the tolerance", std::max(result.relativeResidual, tolerance), tolerance);
        iterations = result.iterations;
      }
    });
  };
  const double seconds = withHedra(deckFor("CG", tolerance, mostIterations)), size = u.x.norm2();
  const int jacobiIterations = iterations;
  std::vector<Timing> peers;
  if (run.slowPeers) {
    peers.push_back({"stock", run.once([&] {
                       const auto A = Teuchos::rcp(new Tpetra::CrsMatrix<>(graph));
                       A->fillComplete();
                       StockSolver solver(A, "BLOCK CG", tolerance, mostIterations);
                       for (int step = 0; step < steps; ++step) {
                         stockFill(*A, entries);
                         solver.jacobi->compute();
                         solver.solve(u.b, u.x);
                       }
                     })});
    run.check("stock", size, u.x.norm2(), 1e-5);
  }
  if (run.slowPeers && HEDRA_ENABLE_MUELU) {
    peers.push_back({"stock CG with MueLu", withHedra(deckFor("CG", tolerance, mostIterations)
                                                          .set("Preconditioner Type", "MueLu")
                                                          .set("Use Stock Method", true))});
    run.check("MueLu", size, u.x.norm2(), 1e-5);
  }
  run.report("", seconds, 0, peers, {{"iterations", jacobiIterations}});
}

}  // namespace Bench
