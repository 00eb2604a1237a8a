// Nonlinear conduction in the unit cube, dT/dt = div((1 + T) grad T) + q with T = 0 on the boundary, by backward Euler
// with the conductivity of the step before. Each step refills the matrix and solves on the device; the table at the
// end shows that only the first one allocates.
//
//   hedra-example-02-heat [points along an edge] [deck]

#include <Hedra_Field.hpp>
#include <Hedra_FixedMatrix.hpp>
#include <Hedra_Reductions.hpp>
#include <Hedra_Solver.hpp>
#include <Hedra_Statement.hpp>
#include <Hedra_TransferLog.hpp>
#include <iostream>

#include "Lattice.hpp"

using namespace Example;

constexpr double pi = 3.14159265358979323846;

// The conductivity between two points.
KOKKOS_INLINE_FUNCTION double conductivity(double a, double b) { return 1 + (a + b) / 2; }

// A = I - dt div(k(T) grad), where ratio = dt / h^2.
void fillConduction(Hedra::FixedMatrix<>& A, const Vector& temperature, double ratio) {
  const auto T = A.ghosted(temperature);  // at this rank's rows and columns, whichever rank owns them
  const auto conduction = KOKKOS_LAMBDA(Hedra::Row<> row) {
    const double here = T(row.index());
    double outflow = (7 - row.size()) * ratio * conductivity(here, 0);  // to neighbours on the boundary
    int diagonal = 0;
    for (int k = 0; k < row.size(); ++k) {
      if (row.isDiagonal(k)) {
        diagonal = k;
      } else {
        row[k] = -ratio * conductivity(here, T(row.column(k)));
        outflow -= row[k];
      }
    }
    row[diagonal] = 1 + outflow;
  };
  A.fillRows("conduction", conduction);
}

// The source q is made so that the solution is T = g(t) s(x, y, z). These are s and |grad s|^2.
struct Shape {
  KOKKOS_FUNCTION double operator()(double x, double y, double z) const {
    return sin(pi * x) * sin(pi * y) * sin(pi * z);
  }
};
struct SlopeSquared {
  KOKKOS_FUNCTION double operator()(double x, double y, double z) const {
    const Shape s;  // half a unit on, a sine is its cosine
    const double sx = s(x + 0.5, y, z), sy = s(x, y + 0.5, z), sz = s(x, y, z + 0.5);
    return pi * pi * (sx * sx + sy * sy + sz * sz);
  }
};

int main(int argc, char** argv) {
  Tpetra::ScopeGuard trilinos(&argc, &argv);
  const int n = sizeArgument(argc, argv, 32), steps = 15;
  const double h = 1.0 / (n + 1), dt = 0.1;

  Hedra::FixedMatrix<> A(latticeGraph(n));
  Hedra::Solver<> solver(A, fileArgument(argc, argv, HEAT_DECK));

  const auto map = A.getDomainMap();
  Vector x(map), b(map);
  const Vector shape = sampled(map, n, Shape{}), slopeSquared = sampled(map, n, SlopeSquared{});
  const auto T = Hedra::field(x), rhs = Hedra::field(b);  // these wrap the vectors and copy nothing
  const auto s = Hedra::field(shape), slope2 = Hedra::field(slopeSquared);

  print("%d^3 points\nstep  time  iterations  residual  max error\n", n);
  Hedra::TransferLog log;
  bool passed = true;
  for (int step = 1; step <= steps; ++step) {
    const double t = step * dt, g = 1 - std::exp(-5 * t), dgdt = 5 * (1 - g);
    const auto stage = [&](const char* name) { return log.stage(step == 1 ? "first step" : name); };
    {
      const auto filling = stage("fill");
      fillConduction(A, x, dt / (h * h));
      rhs <<= T + dt * (dgdt * s + 3 * pi * pi * g * s * (1 + g * s) - g * g * slope2);  // one kernel
    }
    Hedra::Result result;
    {
      const auto solving = stage("solve");
      result = solver.solve(b, x);  // sees the refill and refreshes the preconditioner
    }
    const auto checking = stage("check");
    const double error = normInf(T - g * s).value();
    print("%4d  %4.1f  %10d  %8.1e  %9.2e\n", step, t, result.iterations, result.relativeResidual, error);
    passed = passed && result.converged() && error < 2 * h * h + dt * dgdt / 2;
  }

  print("\n");
  log.print(std::cout, *map->getComm());
  return verdict(passed, "every step converged, to an error of the order of h^2 + dt");
}
