// The Bratu problem, -laplacian(u) = 6 exp(u) in the unit square with u = 0 on the boundary, by Jacobian-free
// Newton-Krylov. Only the residual is written. Each linear solve is as accurate as its Newton step deserves.
//
//   hedra-example-07-bratu [cells along an edge]

#include <Hedra_FiniteDifferenceJacobian.hpp>
#include <Hedra_Reductions.hpp>
#include <Hedra_Solver.hpp>
#include <Hedra_Statement.hpp>
#include <Hedra_StencilOperator.hpp>
#include <algorithm>

#include "Example.hpp"

using namespace Example;

int main(int argc, char** argv) {
  Tpetra::ScopeGuard trilinos(&argc, &argv);
  const int n = sizeArgument(argc, argv, 64);
  const double lambda = 6;

  const Hedra::Grid<2> grid(Tpetra::getDefaultComm(), {n, n});
  const Hedra::CellField<2> w("w", grid);  // lends ghosts and boundary conditions to the residual's argument
  w.setDirichlet(Hedra::Side::All, 0.0);

  Hedra::FiniteDifferenceJacobian<> J(grid.map(), [&](const Vector& at, Vector& f) {
    w <<= Hedra::field(at);
    Hedra::field(f) <<= -laplacian(w) - lambda * exp(w);
  });

  // J has no entries, so the preconditioner is built from its linear part.
  const auto diffusion = Hedra::stencilOperator(w, [](auto unknown) { return -laplacian(unknown); });
  Teuchos::ParameterList deck;
  deck.set("Solver Type", "GMRES").set("Num Blocks", 60);
  deck.set("Preconditioner Type", "Chebyshev").set("chebyshev: degree", 8).set("chebyshev: ratio eigenvalue", 100.0);
  Hedra::Solver<> solver(J, deck, diffusion);

  Vector u(grid.map()), correction(grid.map());
  print("%d^2 cells\nstep    |F(u)|  tolerance  iterations\n", n);
  double target = 0, previous = 0;
  bool converged = false;
  for (int step = 0; step < 20; ++step) {
    const Vector& F = J.lineariseAt(u);
    const double norm = F.norm2();
    if (step == 0) target = 1e-9 * norm;
    converged = norm <= target;
    if (converged) {
      print("%4d  %8.2e\n", step, norm);
      break;
    }

    // Eisenstat and Walker's second choice, within what a finite difference can deliver.
    const double forcing = step == 0 ? 0.1 : std::clamp(0.9 * std::pow(norm / previous, 2), 1e-4, 0.1);
    correction.putScalar(0);
    const auto result = solver.solve(F, correction, {forcing, target / 2});  // relative and absolute
    print("%4d  %8.2e  %9.1e  %10d\n", step, norm, forcing, result.iterations);
    if (!result.converged()) break;
    Hedra::field(u) -= Hedra::field(correction);
    previous = norm;
  }
  print("max u = %.5f\n", max(Hedra::field(u)).value());
  return verdict(converged, "Newton's method reduced the residual by nine orders of magnitude");
}
