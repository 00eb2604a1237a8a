#pragma once
// An irregular mesh of linear tetrahedra in the unit cube, and the study of convergence on it.

#include <Hedra_ElementMesh.hpp>
#include <Hedra_Result.hpp>
#include <algorithm>
#include <numeric>
#include <random>

#include "Example.hpp"

namespace Example {

struct Point {
  double x[3];

  KOKKOS_FUNCTION double& operator[](int i) { return x[i]; }
  KOKKOS_FUNCTION double operator[](int i) const { return x[i]; }
};

KOKKOS_INLINE_FUNCTION double dot(const Point& a, const Point& b) { return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]; }

// One element, with the four-point quadrature rule of degree 2. Each of its points weighs a quarter of the volume.
struct Tetrahedron {
  Point corners[4];
  Point gradients[4];  // of the basis functions
  double volume;

  // Basis function a at quadrature point q.
  KOKKOS_FUNCTION static double basis(int a, int q) { return a == q ? 0.5854101966249685 : 0.1381966011250105; }

  KOKKOS_FUNCTION Point quadraturePoint(int q) const {
    Point p{};
    for (int a = 0; a < 4; ++a)
      for (int i = 0; i < 3; ++i) p[i] += basis(a, q) * corners[a][i];
    return p;
  }
};

// What kernels need of a mesh. For brevity every rank holds the positions of all nodes.
struct Geometry {
  Hedra::DeviceArray<Point> points;  // by global node number
  Hedra::DeviceArray<GO> nodes;      // four global numbers for each element of this rank

  KOKKOS_FUNCTION Tetrahedron operator()(int element) const {
    Tetrahedron t{};
    for (int a = 0; a < 4; ++a) t.corners[a] = points(nodes(4 * element + a));
    Point edges[3];
    for (int a = 0; a < 3; ++a)
      for (int i = 0; i < 3; ++i) edges[a][i] = t.corners[a + 1][i] - t.corners[0][i];
    for (int a = 0; a < 3; ++a) {
      const Point &u = edges[(a + 1) % 3], &v = edges[(a + 2) % 3];
      const Point normal{{u[1] * v[2] - u[2] * v[1], u[2] * v[0] - u[0] * v[2], u[0] * v[1] - u[1] * v[0]}};
      const double determinant = dot(edges[a], normal);
      for (int i = 0; i < 3; ++i) {
        t.gradients[a + 1][i] = normal[i] / determinant;
        t.gradients[0][i] -= t.gradients[a + 1][i];
      }
      t.volume = fabs(determinant) / 6;
    }
    return t;
  }
};

template <class T>
Hedra::DeviceArray<T> onDevice(const char* label, const std::vector<T>& values) {
  const Hedra::DeviceArray<T> copy(std::string(label), values.size());
  Kokkos::deep_copy(copy, Kokkos::View<const T*, Kokkos::HostSpace>(values.data(), values.size()));
  return copy;
}

// n^3 cells of six tetrahedra each. Inner nodes are moved at random, and nodes and elements are numbered at random.
struct IrregularCube {
  Geometry geometry;
  std::vector<GO> boundaryNodes;

  explicit IrregularCube(int n) {
    std::mt19937 random(1);  // the same on all ranks
    const GO m = n + 1, strides[] = {1, m, m * m};
    std::vector<GO> number(m * m * m);
    std::iota(number.begin(), number.end(), 0);
    std::shuffle(number.begin(), number.end(), random);

    std::uniform_real_distribution<double> jitter(-0.15, 0.15);
    std::vector<Point> points(number.size());
    for (GO node = 0; node < m * m * m; ++node) {
      const GO at[] = {node % m, node / m % m, node / m / m};
      const bool inner = at[0] % n != 0 && at[1] % n != 0 && at[2] % n != 0;
      for (int i = 0; i < 3; ++i) points[number[node]][i] = (at[i] + (inner ? jitter(random) : 0)) / n;
      if (!inner) boundaryNodes.push_back(number[node]);
    }

    const auto comm = Tpetra::getDefaultComm();
    const auto firstOf = [&](int rank) { return GO{6} * n * n * n * rank / comm->getSize(); };
    std::vector<GO> elements(firstOf(comm->getRank() + 1) - firstOf(comm->getRank())), nodes;
    std::iota(elements.begin(), elements.end(), firstOf(comm->getRank()));
    std::shuffle(elements.begin(), elements.end(), random);
    for (const GO element : elements) {
      // It walks from its cell's low corner to the high one, along the axes in one of their six orders.
      const GO cell = element / 6, first = element % 3, second = (first + 1 + element % 2) % 3;
      GO node = cell % n + m * (cell / n % n + m * (cell / n / n));
      for (const GO step : {GO{0}, strides[first], strides[second], strides[3 - first - second]})
        nodes.push_back(number[node += step]);
    }
    geometry = {onDevice("points", points), onDevice("nodes", nodes)};
  }
};

// `exact(point, component)` at the unknowns of a mesh.
template <int Unknowns, class Exact>
Vector interpolated(const Hedra::ElementMesh<>& mesh, const Geometry& geometry, const Exact& exact) {
  Vector u(mesh.map());
  const auto values = u.getLocalViewDevice(Tpetra::Access::OverwriteAll);
  const auto map = mesh.map()->getLocalMap();
  const auto interpolate = KOKKOS_LAMBDA(int row) {
    const GO index = map.getGlobalElement(row);
    values(row, 0) = exact(geometry.points(index / Unknowns), static_cast<int>(index % Unknowns));
  };
  Kokkos::parallel_for("interpolate", Range(0, values.extent_int(0)), interpolate);
  return u;
}

// The L2 norm of u - exact.
template <int Unknowns, class Exact>
double l2Error(const Hedra::ElementMesh<>& mesh, const Geometry& geometry, const Vector& solution, const Exact& exact) {
  const auto u = mesh.ghosted(solution);
  const auto column = mesh.nodes();
  const auto integrate = KOKKOS_LAMBDA(int element, double& sum) {
    const Tetrahedron t = geometry(element);
    for (int q = 0; q < 4; ++q) {
      for (int c = 0; c < Unknowns; ++c) {
        double error = -exact(t.quadraturePoint(q), c);
        for (int a = 0; a < 4; ++a) error += Tetrahedron::basis(a, q) * u(column(element, a, c));
        sum += t.volume / 4 * error * error;
      }
    }
  };
  double squared = 0;
  Kokkos::parallel_reduce("L2 error", Range(0, mesh.elements()), integrate, squared);
  return std::sqrt(total(squared));
}

struct Solved {
  Hedra::Result result;
  std::size_t unknowns;
  double error;
};

// Solves with n, 2n and 4n cells along an edge, prints the errors and gives the exit status.
inline int checkSecondOrder(int n, Solved (*solve)(int)) {
  print("cells  unknowns  iterations  L2 error  order\n");
  bool converged = true;
  double coarser = 0, order = 0;
  for (const int cells : {n, 2 * n, 4 * n}) {
    const Solved solved = solve(cells);
    print("%3d^3  %8zu  %10d  %8.2e", cells, solved.unknowns, solved.result.iterations, solved.error);
    if (cells > n) {
      order = std::log2(coarser / solved.error);
      print("  %5.2f", order);
    }
    print("\n");
    converged = converged && solved.result.converged();
    coarser = solved.error;
  }
  return verdict(converged && std::abs(order - 2) < 0.2, "the error is of second order");
}

}  // namespace Example
