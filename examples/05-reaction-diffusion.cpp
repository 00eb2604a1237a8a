// The Gray-Scott model on a periodic grid, by forward Euler. A step is one kernel, written as the equations are; Hedra
// exchanges the ghosts. The last state goes to one VTK file, whatever the number of ranks.
//
//   hedra-example-05-reaction-diffusion [cells along an edge] [file.vti]

#include <Hedra_Reductions.hpp>
#include <Hedra_Statement.hpp>
#include <Hedra_Stencils.hpp>
#include <Hedra_Vtk.hpp>

#include "Example.hpp"

using namespace Example;

int main(int argc, char** argv) {
  Tpetra::ScopeGuard trilinos(&argc, &argv);
  const int n = sizeArgument(argc, argv, 128), steps = 4000;
  const std::string file = fileArgument(argc, argv, "reaction-diffusion.vti");
  const double Du = 0.16, Dv = 0.08, feed = 0.037, decay = feed + 0.06, dt = 1, side = n;

  const Hedra::Grid<2> grid(Tpetra::getDefaultComm(), {n, n}, {0, 0}, {side, side}, {true, true});
  const Hedra::CellField<2> u("u", grid), v("v", grid), uHalfway("u halfway", grid), vHalfway("v halfway", grid);

  // Scattered drops of v in a bath of u.
  const auto x = grid.x();
  const auto y = grid.y();
  const auto inDrop = sin(0.11 * x + 0.04 * y) * sin(0.13 * y - 0.0004 * x * x) > 0.85;
  u <<= cond(inDrop, 0.5)(1.0);
  v <<= cond(inDrop, 0.25)(0.0);

  // A stencil may not read what its statement writes, so steps go back and forth between two pairs of fields.
  using Field = const Hedra::CellField<2>&;
  const auto advance = [&](Field a, Field b, Field aNext, Field bNext) {
    assign(set(aNext, a + dt * (Du * laplacian(a) - a * b * b + feed * (1 - a))),
           set(bNext, b + dt * (Dv * laplacian(b) + a * b * b - decay * b)));
  };

  print("%d^2 cells\nstep  mean u  mean v   max v\n", n);
  const double cells = side * side;
  for (int step = 2; step <= steps; step += 2) {
    advance(u, v, uHalfway, vHalfway);
    advance(uHalfway, vHalfway, u, v);
    if (step % 500 != 0) continue;
    print("%4d  %6.4f  %6.4f  %6.4f\n", step, sum(u).value() / cells, sum(v).value() / cells, max(v).value());
  }
  Hedra::writeVtk(file, u, v);
  print("wrote %s\n", file.c_str());

  // Diffusion and the reaction conserve u + v, so over the last step it changed by the feed and the decay alone.
  const double imbalance =
      sum(u + v - uHalfway - vHalfway - dt * (feed * (1 - uHalfway) - decay * vHalfway)).value() / cells;
  const double contrast = (max(v) - min(v)).value();
  return verdict(std::abs(imbalance) < 1e-13 && contrast > 0.1, "a pattern has formed, and the mass balances");
}
