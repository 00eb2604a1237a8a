// Linear elasticity on the mesh of example 03, with three unknowns at each node and block Jacobi on the nodes.
//
//   hedra-example-04-elasticity [cells along an edge of the coarsest mesh]

#include <Hedra_Dirichlet.hpp>
#include <Hedra_Solver.hpp>

#include "Tetrahedra.hpp"

using namespace Example;

constexpr double lambda = 1.5, mu = 1;  // Lame's constants, for a Poisson's ratio of 0.3

// The displacement a sin(k.x), and the body force that holds it.
struct Wave {
  Point a, k;

  KOKKOS_FUNCTION double operator()(const Point& p, int c) const { return a[c] * sin(dot(k, p)); }
  KOKKOS_FUNCTION double force(const Point& p, int c) const {
    return (mu * dot(k, k) * a[c] + (lambda + mu) * dot(k, a) * k[c]) * sin(dot(k, p));
  }
};

Solved solveElasticity(int n) {
  const Wave exact{{{1, -1, 2}}, {{1, 2, 3}}};
  const IrregularCube cube(n);
  const Geometry geometry = cube.geometry;
  const Hedra::ElementMesh<> mesh(Tpetra::getDefaultComm(), {Hedra::ElementBlock<>(geometry.nodes, 4)}, 3);

  // The row for component c at one node. Component d at node j is its entry 3 j + d.
  using ElasticRow = Hedra::ElementRow<4, 3>;
  const auto elasticity = KOKKOS_LAMBDA(ElasticRow & row) {
    const Tetrahedron t = geometry(row.element());
    const int c = row.component();
    const Point& mine = t.gradients[row.node()];
    for (int j = 0; j < 4; ++j) {
      const Point& other = t.gradients[j];
      for (int d = 0; d < 3; ++d) {
        const double shear = mine[d] * other[c] + (c == d ? dot(mine, other) : 0);
        row[3 * j + d] = t.volume * (lambda * mine[c] * other[d] + mu * shear);
      }
    }
    for (int q = 0; q < 4; ++q)
      row.load() += t.volume / 4 * Tetrahedron::basis(row.node(), q) * exact.force(t.quadraturePoint(q), c);
  };
  Hedra::FixedMatrix<> A(mesh.graph());
  Vector b(mesh.map()), u(mesh.map());
  mesh.fill(A, b, Hedra::byRow<4, 3>(elasticity));

  std::vector<GO> prescribed;
  for (const GO node : cube.boundaryNodes)
    for (int c = 0; c < 3; ++c) prescribed.push_back(3 * node + c);
  const Hedra::Dirichlet<> boundary(mesh.map(), prescribed);
  boundary.applyToRowsAndColumns(A, b, interpolated<3>(mesh, geometry, exact), mu / n);

  Teuchos::ParameterList deck;
  deck.set("Solver Type", "CG").set("Preconditioner Type", "Block Jacobi");
  deck.set("partitioner: local parts", -3);  // as in Ifpack2, minus the rows in a block
  const auto result = Hedra::Solver<>(A, deck).solve(b, u);
  return {result, u.getGlobalLength(), l2Error<3>(mesh, geometry, u, exact)};
}

int main(int argc, char** argv) {
  Tpetra::ScopeGuard trilinos(&argc, &argv);
  return checkSecondOrder(sizeArgument(argc, argv, 6), solveElasticity);
}
