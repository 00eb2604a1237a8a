// Poisson's equation with linear tetrahedra on an irregular, randomly numbered mesh. One functor gives the element
// matrices and loads; Hedra finds the graph and sums them across elements and ranks.
//
//   hedra-example-03-tetrahedra [cells along an edge of the coarsest mesh]

#include <Hedra_Dirichlet.hpp>
#include <Hedra_Solver.hpp>

#include "Tetrahedra.hpp"

using namespace Example;

// The solution, for which -laplacian(u) = 14 u.
struct Exact {
  KOKKOS_FUNCTION double operator()(const Point& p, int /*component*/ = 0) const {
    return sin(p[0] + 2 * p[1] + 3 * p[2]);
  }
};

Solved solvePoisson(int n) {
  const IrregularCube cube(n);
  const Geometry geometry = cube.geometry;
  const Hedra::ElementMesh<> mesh(Tpetra::getDefaultComm(), {Hedra::ElementBlock<>(geometry.nodes, 4)});

  // One row of an element's matrix, and that row's load.
  const auto poisson = KOKKOS_LAMBDA(Hedra::ElementRow<4> & row) {
    const Tetrahedron t = geometry(row.element());
    const int a = row.node();
    for (int j = 0; j < 4; ++j) row[j] = t.volume * dot(t.gradients[a], t.gradients[j]);
    for (int q = 0; q < 4; ++q)
      row.load() += t.volume / 4 * Tetrahedron::basis(a, q) * 14 * Exact{}(t.quadraturePoint(q));
  };
  Hedra::FixedMatrix<> A(mesh.graph());
  Vector b(mesh.map()), u(mesh.map());
  mesh.fill(A, b, Hedra::byRow<4>(poisson));

  // Clearing the columns too keeps A symmetric. The new diagonal is of the size of A's own.
  const Hedra::Dirichlet<> boundary(mesh.map(), cube.boundaryNodes);
  boundary.applyToRowsAndColumns(A, b, interpolated<1>(mesh, geometry, Exact{}), 1.0 / n);

  Teuchos::ParameterList deck;
  deck.set("Solver Type", "CG").set("Preconditioner Type", "Jacobi");
  const auto result = Hedra::Solver<>(A, deck).solve(b, u);
  return {result, u.getGlobalLength(), l2Error<1>(mesh, geometry, u, Exact{})};
}

int main(int argc, char** argv) {
  Tpetra::ScopeGuard trilinos(&argc, &argv);
  return checkSecondOrder(sizeArgument(argc, argv, 8), solvePoisson);
}
