#include <Hedra_Constrained.hpp>
#include <Hedra_ElementOperator.hpp>
#include <Hedra_PackedSymmetric.hpp>
#include <Hedra_RowOperator.hpp>
#include <Hedra_Statement.hpp>
#include <Hedra_StencilOperator.hpp>
#include <Hedra_VectorMath.hpp>

#include "support/RandomMesh.hpp"
#include "support/Solving.hpp"

namespace Support {

testing::AssertionResult hasBlocksOf(const Hedra::OperatorRef<>& A, const Sparse& expected, int size);

Values offRankSumsOf(const Hedra::OperatorRef<>& A) {
  Vector sums(A->getRangeMap());
  return A.copyOffRankSums(sums) ? gathered(sums) : Values();
}

// The two must take the same steps, with every fused pass, and the matrix-free one must stay on the device.
void expectSameSolves(const Hedra::OperatorRef<>& free, const Hedra::FixedMatrix<>& assembled) {
  const Values b = randomValues(assembled.getRangeMap()->getGlobalNumElements(), 8);
  for (const char* method : {"CG", "BiCGStab"}) {
    const ParameterList settings =
        method[0] == 'C' ? deck(method, "Jacobi") : deck(method, "Chebyshev").set("chebyshev: degree", 3);
    Hedra::Solver<> solver(free, settings);
    const Solved ours = solve(solver, free->getDomainMap(), b), theirs = solve(assembled, settings, b);
    EXPECT_TRUE(ours.converged() && std::abs(ours.iterations - theirs.iterations) <= 1)
        << ours << " against " << theirs;
    EXPECT_TRUE(near(ours.x, theirs.x, 1e-8));
    Vector right = vectorOf(free->getDomainMap(), b), x(right.getMap());
    expectResident(
        [&] {
          Hedra::field(x) <<= 0;
          EXPECT_TRUE(solver.solve(right, x).converged());
        },
        1);
  }
}

HEDRA_TEST(OperatorsRows, O4OneFunctorIsTheOperatorItsDiagonalAndItsMatrix) {
  Sparse withLongRow = Sparse::diffusion(48);
  for (GO j = 0; j < withLongRow.rows; ++j) withLongRow.entries[{700, j}] = withLongRow.entries[{j, 700}] = 1;
  for (Sparse expected : {Sparse::diffusion(12), withLongRow}) {
    const Hedra::FixedGraph<> graph = expected.fixed().graph();
    const Values k = randomValues(expected.rows, 2);
    const auto weight = graph.ghosted(vectorOf(graph.crsGraph()->getDomainMap(), k));
    const auto A = rowOperator(
        graph, KOKKOS_LAMBDA(Hedra::Row<> row) {
          double total = 1;
          for (int e = 0; e < row.size(); ++e)
            total -= row[e] += row.isDiagonal(e) ? 0 : -3 - weight(row.index()) - weight(row.column(e));
          for (int e = 0; e < row.size(); ++e) row[e] += row.isDiagonal(e) ? total : 0;
        });
    for (auto& [at, value] : expected.entries) value = at.first == at.second ? 1 : -3 - k[at.first] - k[at.second];
    for (const auto& [at, value] : expected.entries)
      expected.entries[{at.first, at.first}] -= at.first == at.second ? 0 : value;
    const Hedra::FixedMatrix<> assembled = A.assemble();
    EXPECT_TRUE(actsLike(A, expected));
    EXPECT_TRUE(near(Sparse::of(*assembled.crsMatrix()), expected));
    for (const int size : {1, 2}) EXPECT_TRUE(hasBlocksOf(A, expected, size));
    EXPECT_TRUE(near(offRankSumsOf(A), offRankSumsOf(assembled)));
    if (expected.rows < 1000) expectSameSolves(A, assembled);
  }
}

HEDRA_TEST(OperatorsElements, O4EveryFormIsTheOperatorItsBlocksAndItsMatrix) {
  for (unsigned seed = 0; seed < 4; ++seed) {
    const RandomMesh made(seed, 60);
    const auto check = [&](const auto& A) {
      EXPECT_TRUE(actsLike(A, made.expected)) << seed;
      for (const int size : {1, 2}) EXPECT_TRUE(hasBlocksOf(A, made.expected, size)) << seed;
      EXPECT_TRUE(near(Sparse::of(*A.assemble().crsMatrix()), made.expected)) << seed;
      Vector x(made.mesh->map()), y(made.mesh->map());
      expectResident([&] { A.apply(x, y); });
    };
    check(elementOperator(*made.mesh, Hedra::byRow<3, 2>(made.triangles, strategies[seed]),
                          Hedra::byElement<4, 2>(made.quadrilaterals, strategies[3 - seed])));
    check(elementOperator(*made.mesh, Hedra::byAction<3, 2>(made.triangles, strategies[seed]),
                          Hedra::byRow<4, 2>(made.quadrilaterals)));
  }
}

HEDRA_TEST(OperatorsElements, O4ConstrainedEqualsTheEliminatedMatrix) {
  const RandomMesh made(1, 40);
  const auto map = made.mesh->map();
  const auto free =
      elementOperator(*made.mesh, Hedra::byRow<3, 2>(made.triangles), Hedra::byRow<4, 2>(made.quadrilaterals));
  const Hedra::Dirichlet<> conditions(map, std::vector{0, 1, 7, 30, 79});
  const Hedra::Constrained<> A(free, conditions, 2);
  Hedra::FixedMatrix<> assembled = free.assemble();
  const Vector g = vectorOf(map, randomValues(80, 1));
  Vector ours = vectorOf(map, made.loads), theirs = vectorOf(map, made.loads);
  A.constrain(ours, g);
  conditions.applyToRowsAndColumns(assembled, theirs, g, 2);
  const Sparse expected = Sparse::of(*assembled.crsMatrix());
  EXPECT_TRUE(actsLike(A, expected));
  EXPECT_TRUE(hasBlocksOf(A, expected, 2));
  EXPECT_TRUE(near(ours, gathered(theirs)));
}

template <int Dim, class Physics>
void expectThreeFormsAgree(const Hedra::CellField<Dim>& u, const Physics& physics, bool definite) {
  const auto A = stencilOperator(u, physics);
  const Hedra::FixedMatrix<> assembled = A.assemble();
  const Sparse entries = Sparse::of(*assembled.crsMatrix());
  EXPECT_TRUE(actsLike(A, entries));
  EXPECT_TRUE(hasBlocksOf(A, entries, 1));
  EXPECT_TRUE(near(offRankSumsOf(A), offRankSumsOf(assembled)));

  // The statement, whose ghosts have the boundary values, is the reference.
  const Values x = randomValues(entries.rows, 3);
  const Hedra::CellField<Dim> b("b", u.grid());
  Tpetra::deep_copy(u.vector(), vectorOf(u.grid().map(), x));
  b <<= physics(u);
  A.moveBoundaryValuesTo(b.vector());
  EXPECT_TRUE(near(b.vector(), entries.times(x)));
  if (definite) expectSameSolves(A, assembled);
}

HEDRA_TEST(OperatorsStencils, O4OneExpressionIsTheOperatorItsDiagonalAndItsMatrix) {
  using Hedra::Side;
  const Hedra::Grid<3> box(world(), {7, 6, 10}, {}, {1, 2, 3}, {false, true, false});
  const Hedra::CellField<3> k("k", box), u("u", box);
  k <<= 2 + sin(5 * box.x() + box.y() * box.z());
  u.setDirichlet(
      Side::XLow, KOKKOS_LAMBDA(double, double y, double z) { return y + z; });
  u.setNeumann(Side::ZHigh, 2.0);
  const Hedra::DeviceScalar<> dt = Hedra::norm2(vectorOf(evenMap(1), {0.1}));
  expectThreeFormsAgree(
      u, [&](auto v) { return v - dt * div(interp(k) * grad(v)); }, true);
  const auto smeared = Hedra::stencilOperator(u, [&](auto v) { return Hedra::shift<1, 0, 0>(k) * v; });
  EXPECT_TRUE(refuses([&] { smeared.apply(u.values(), k.vector()); }, {"own target"}));

  // Two cells around a periodic direction are each other's neighbours on both sides.
  const Hedra::Grid<2> strip(world(), {2, 9}, {}, {1, 1}, {true, false});
  const Hedra::CellField<2> c("c", strip), w("w", strip);
  c <<= 1 + strip.y();
  w.setDirichlet(Side::All, 1.5);
  expectThreeFormsAgree(
      w,
      [&](auto v) {
        return sumOverNeighbours((c + neighbour(c)) * (v - neighbour(v))) +
               Hedra::cond(strip.y() > 0.5, Hedra::shift<0, 1>(v) / c)(0 * v);
      },
      false);
}

HEDRA_TEST(OperatorsPacked, O4HalfTheValuesGiveTheSameOperatorAndFollowRefills) {
  Sparse expected = Sparse::diffusion(21);
  Hedra::FixedMatrix<> A = expected.fixed();
  const Hedra::PackedSymmetric<> packed(A);
  EXPECT_TRUE(actsLike(packed, expected));
  expectSameSolves(packed, A);
  A.updateRows(
      "scale", KOKKOS_LAMBDA(Hedra::Row<> row) {
        for (int k = 0; k < row.size(); ++k) row[k] *= 2;
      });
  for (auto& entry : expected.entries) entry.second *= 2;
  EXPECT_TRUE(actsLike(packed, expected));

  Sparse oneSided = Sparse::tridiagonal(8);
  oneSided.entries.erase({1, 0});
  Sparse poisoned = Sparse::tridiagonal(8), penalised = poisoned;
  poisoned.entries[{1, 0}] = notANumber;
  penalised.entries[{1, 0}] = 0.5, penalised.entries[{1, 1}] = 1e20;
  for (const Sparse& lopsided : {Sparse::diffusion(21, 1e-9), oneSided, poisoned, penalised}) {
    EXPECT_TRUE(refuses([&] { applied(Hedra::PackedSymmetric<>(lopsided.fixed()), Values(lopsided.rows, 1)); },
                        {"declared symmetric", "row 1"}));
  }
  EXPECT_TRUE(refuses([&] { Hedra::PackedSymmetric<>(Sparse::random(4000, 4000, 1).fixed()); }, {"packed"}));
}

}  // namespace Support
