
#include "support/RandomMesh.hpp"

namespace Support {

HEDRA_TEST(AssemblyElements, A1EveryRankAddsToTheWholeMatrix) {
  const Hedra::ElementMesh<> mesh(evenMap(2), {{std::vector{0, 1}, 2}});
  Hedra::FixedMatrix<> A(mesh.graph());
  mesh.fill(A, Hedra::byRow<2>(KOKKOS_LAMBDA(Hedra::ElementRow<2> & row) { row[0] = row[1] = 1; }));
  EXPECT_TRUE(near(Sparse::of(*A.crsMatrix()), Sparse::dense({Values(2, ranks()), Values(2, ranks())})));
}

HEDRA_TEST(AssemblyElements, A3A4SpringsUnderAnyNumbering) {
  constexpr GO far = GO{1} << 32U;
  for (const std::vector<GO>& nodes : {std::vector<GO>{0, 1, 2, 3, 4},
                                       {40, 7, 23, 1, 99},
                                       {far + 40, far + 7, far + 23, far + 1, far + 99},
                                       {3, far << 8U, 23, far, 0}}) {
    const Hedra::ElementMesh<> mesh(world(), {{chain(nodes), 2}});
    Hedra::FixedMatrix<> A(mesh.graph());
    Vector f(mesh.map());
    Sparse expected{5, 5};
    for (int i = 0; i < 5; ++i) {
      expected.entries[{nodes[i], nodes[i]}] = i % 4 == 0 ? 1 : 2;
      if (i > 0) expected.entries[{nodes[i], nodes[i - 1]}] = expected.entries[{nodes[i - 1], nodes[i]}] = -1;
    }
    for (const Hedra::Strategy strategy : strategies) {
      mesh.fill(A, f, Hedra::byElement<2>(Spring(), strategy));
      EXPECT_TRUE(near(Sparse::of(*A.crsMatrix()), expected, 0));
      const auto loads = f.getData();
      for (int i = 0; i < loads.size(); ++i)
        EXPECT_EQ(loads[i], expected.at(mesh.map()->getGlobalElement(i), mesh.map()->getGlobalElement(i)) / 2);
    }
  }
}

HEDRA_TEST(AssemblyElements, EveryFormAndStrategyEqualsPlainAssembly) {
  for (unsigned seed = 0; seed < 6; ++seed) {
    const RandomMesh made(seed, seed < 4 ? 5 + 40 * seed : 900, seed >= 4);
    const Hedra::ElementMesh<>& mesh = *made.mesh;
    Hedra::FixedMatrix<> A(mesh.graph());
    Vector b(mesh.map());
    const OtherInstance other;
    for (const Hedra::Strategy first : strategies) {
      const Hedra::Strategy second = strategies[(static_cast<int>(first) + seed) % 4];
      const auto byRows = [&] {
        mesh.fill(A, b, Hedra::byRow<3, 2>(made.triangles, first), Hedra::byElement<4, 2>(made.quadrilaterals, second));
      };
      expectResident(byRows, 1);
      EXPECT_TRUE(near(Sparse::of(*A.crsMatrix()), made.expected)) << seed;
      EXPECT_TRUE(near(b, made.loads)) << seed;

      mesh.fill({Hedra::Combine::Add, other.exec}, A, b, Hedra::byRow<3, 2>(made.triangles, second),
                Hedra::byElement<4, 2>(made.quadrilaterals, first));
      b.scale(0.5);
      EXPECT_TRUE(near(b, made.loads)) << seed;
      Values halves(made.loads.size(), 0.5), ones(halves.size(), 1);
      EXPECT_TRUE(near(applied(A, halves), made.expected.times(ones))) << seed;
    }
    EXPECT_TRUE(actsLike(*A.crsMatrix(), Sparse::of(*A.crsMatrix())));
  }
}

HEDRA_TEST(AssemblyElements, TheOutcomeEqualsTpetrasOwnAssembly) {
  // Nodes have so many elements that threads of a GPU share a row.
  const Cube cube{8, 4, Cube::Numbering::Random};
  const Hedra::ElementMesh<> mesh = cube.mesh(world());
  const std::vector<GO> nodes = Hedra::Detail::toHost(cube.connectivity(*world()));
  Tpetra::CrsMatrix<> stock(mesh.map(), 200);
  for (std::size_t k = 0; k < 4 * nodes.size(); ++k) {
    const double value = uniform(k + rank());
    stock.insertGlobalValues(nodes[k / 4], 1, &value, &nodes[k / 16 * 4 + k % 4]);
  }
  stock.fillComplete();
  Hedra::FixedMatrix<> A(mesh.graph());
  Vector b(mesh.map());
  b.putScalar(notANumber);
  const int offset = rank();
  mesh.fill(A, b, Hedra::byRow<4>(KOKKOS_LAMBDA(Hedra::ElementRow<4> & row) {
              for (int j = 0; j < 4; ++j)
                row.load() += row[j] = uniform(16 * row.element() + 4 * row.index() + j + offset);
            }));
  EXPECT_TRUE(near(Sparse::of(*A.crsMatrix()), Sparse::of(stock)));
  EXPECT_TRUE(near(b, applied(stock, Values(cube.nodes(), 1))));
  EXPECT_EQ(A.crsMatrix()->getGlobalNumEntries(), stock.getGlobalNumEntries());
}

HEDRA_TEST(AssemblyElements, A8SumsHaveTheSameBitsWithEachNewPlan) {
  const auto cancelling = KOKKOS_LAMBDA(Hedra::ElementMatrix<2> & K) {
    K(0, 0) = K.element() % 2 != 0 ? 1 : K.element() % 4 == 0 ? 1e16 : -1e16;
  };
  std::vector<GO> star;
  for (GO e = 0; e < 60; ++e) star.insert(star.end(), {0, 1 + (e * 7 + rank()) % 40});
  std::array<std::optional<double>, 2> first;
  for (int run = 0; run < (ranks() == 1 ? 100 : 5); ++run) {
    const Hedra::ElementMesh<> mesh(evenMap(41), {{star, 2}});
    Hedra::FixedMatrix<> A(mesh.graph());
    for (int s = 0; s < 2; ++s) {
      mesh.fill(A, Hedra::byElement<2>(cancelling, s == 0 ? Hedra::Strategy::Default : Hedra::Strategy::Coloured));
      const double sum = Sparse::of(*A.crsMatrix()).at(0, 0);
      EXPECT_EQ(sum, first[s].value_or(sum));
      first[s] = sum;
    }
  }
}

HEDRA_TEST(AssemblyElements, AFunctorReadsAVectorAtItsNodes) {
  const std::vector<GO> nodes{4, 2, 0, 1, 3};
  Kokkos::View<int* [2], Kokkos::LayoutLeft, Kokkos::HostSpace> table("table", rank() == ranks() - 1 ? 4 : 0);
  for (std::size_t k = 0; k < table.size(); ++k) table(k / 2, k % 2) = static_cast<int>(nodes[k / 2 + k % 2]);
  const Hedra::ElementMesh<> mesh(evenMap(5), {table});
  Hedra::FixedMatrix<> A(mesh.graph());
  Vector b(mesh.map());
  const auto u = mesh.ghosted(vectorOf(mesh.map(), {1, 10, 100, 1000, 10000}));
  const Hedra::ElementNodes at = mesh.nodes();
  mesh.fill(A, b, Hedra::byRow<2>(KOKKOS_LAMBDA(Hedra::ElementRow<2> & row) {
              row.load() = u(at(row.element(), 1 - row.node()));
            }));
  EXPECT_TRUE(near(b, {110, 1001, 10001, 10, 100}));
}

HEDRA_TEST(AssemblyElements, ThePlanOfHexahedraTakesUnderTwoBytesAnEntry) {
  const Hedra::ElementMesh<> mesh = Cube{24, 8}.mesh(world());
  Hedra::FixedMatrix<> A(mesh.graph());
  mesh.fill(A, Hedra::byRow<8>(KOKKOS_LAMBDA(Hedra::ElementRow<8> & row) { row[0] = 1; }));
  EXPECT_LE(mesh.colouring().colours(), ranks() == 1 ? 8 : 27);
  EXPECT_LE(mesh.planBytes(), 2U * 64 * mesh.elements());
}

HEDRA_TEST(AssemblyElements, BadMeshesAndFunctorsAreRefused) {
  const auto meshOf = [](const std::vector<GO>& nodes) {
    return Hedra::ElementMesh<>(evenMap(4), {{rank() == 0 ? nodes : std::vector<GO>(), 2}});
  };
  EXPECT_TRUE(refuses([&] { meshOf({0, 1, 2}); }, {"3 node numbers", "2 nodes"}));
  EXPECT_TRUE(refuses([&] { meshOf({0, 1, 2, -1}); }, {"element 1", "node -1"}));
  EXPECT_TRUE(refuses([&] { meshOf({0, 4}); }, {"node 4", "node map"}));
  const Hedra::ElementMesh<> mesh = meshOf({0, 1});
  Hedra::FixedMatrix<> A(mesh.graph()), other = Sparse::tridiagonal(4).fixed();
  const auto springs = Hedra::byElement<2>(Spring());
  EXPECT_TRUE(refuses([&] { mesh.fill(other, springs); }, {"mesh.graph()"}));
  EXPECT_TRUE(refuses([&] { mesh.fill(A, springs, springs); }, {"1 element block", "2 functor"}));
  EXPECT_TRUE(refuses(
      [&] {
        Hedra::ElementMesh<>(evenMap(4), {{std::vector{0}, 1}}).fill(A, springs);
      },
      {"<1, 1>", "<2, 1>"}));
}

}  // namespace Support
