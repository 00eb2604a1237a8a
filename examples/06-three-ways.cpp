// One functor for -div(k grad u), solved three ways: assembled; matrix-free; and matrix-free with a preconditioner that
// needs entries, built from the assembled matrix.
//
//   hedra-example-06-three-ways [points along an edge]

#include <Hedra_RowOperator.hpp>
#include <Hedra_Solver.hpp>
#include <Hedra_TransferLog.hpp>
#include <Hedra_VectorMath.hpp>

#include "Lattice.hpp"

using namespace Example;

struct Conductivity {
  KOKKOS_FUNCTION double operator()(double x, double y, double z) const { return 1 + 100 * x * y * z; }
};

// A row of h^2 times the operator, with u = 0 on the boundary.
struct Diffusion {
  Hedra::Ghosted<> k;

  KOKKOS_FUNCTION void operator()(Hedra::Row<> row) const {
    const double here = k(row.index());
    double outflow = (7 - row.size()) * here;
    int diagonal = 0;
    for (int j = 0; j < row.size(); ++j) {
      if (row.isDiagonal(j)) {
        diagonal = j;
      } else {
        row[j] = -(here + k(row.column(j))) / 2;
        outflow -= row[j];
      }
    }
    row[diagonal] = outflow;
  }
};

Teuchos::ParameterList cgWith(const char* preconditioner) {
  Teuchos::ParameterList deck;
  deck.set("Solver Type", "CG").set("Preconditioner Type", preconditioner).set("Convergence Tolerance", 1e-10);
  return deck;
}

int main(int argc, char** argv) {
  Tpetra::ScopeGuard trilinos(&argc, &argv);
  const int n = sizeArgument(argc, argv, 40);
  const auto graph = latticeGraph(n);
  const auto map = graph.crsGraph()->getDomainMap();
  const Vector k = sampled(map, n, Conductivity{});
  Vector b(map), u(map), reference(map);
  b.putScalar(1.0 / (n + 1) / (n + 1));
  std::ignore = Hedra::norm2(b);  // The first reduction makes the 8 MB of scratch that all ways share.

  const auto matrixFree = Hedra::rowOperator(graph, Diffusion{graph.ghosted(k)});

  // The first solve goes with the set-up, as it makes the preconditioner and the work vectors. The second is timed.
  Hedra::TransferLog log;
  bool passed = true;
  const auto measure = [&](const std::string& way, Vector& x, const std::function<Hedra::Solver<>()>& makeSolver) {
    std::optional<Hedra::Solver<>> solver;
    {
      const auto settingUp = log.stage(way);
      solver.emplace(makeSolver());
      x.putScalar(0);
      passed = solver->solve(b, x).converged() && passed;
    }
    x.putScalar(0);
    const Kokkos::Timer timer;
    const auto result = solver->solve(b, x);
    const double seconds = timer.seconds(), gap = difference(x, reference);
    print("%-32s  %10d  %8.1f  %8.1f  %12.1f  %10.1e\n", way.c_str(), result.iterations, 1e3 * log[way].seconds,
          1e3 * seconds, total(1e-6 * log[way].allocations.bytes), gap);
    passed = passed && result.converged() && gap < 1e-7;
  };

  print("%d^3 points; the memory is all that a way allocates besides the graph, k, b and u\n", n);
  print("%-32s  iterations  first ms  again ms  allocated MB  difference\n", "way");
  measure("assembled, Jacobi", reference, [&] { return Hedra::Solver<>(matrixFree.assemble(), cgWith("Jacobi")); });
  measure("matrix-free, Jacobi", u, [&] { return Hedra::Solver<>(matrixFree, cgWith("Jacobi")); });
  measure("matrix-free, ILU of the matrix", u,
          [&] { return Hedra::Solver<>(matrixFree, cgWith("RILUK"), matrixFree.assemble()); });
  return verdict(passed, "the three solutions agree");
}
