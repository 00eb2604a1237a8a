#include <Hedra_Inserter.hpp>

#include "support/RandomMesh.hpp"

namespace Support {

HEDRA_TEST(AssemblyInserter, A2AnEntryOutsideTheGraphFailsOnAllRanksAndTheNextFillWorks) {
  Hedra::FixedMatrix<> A = Sparse::tridiagonal(3).fixed();
  const auto addTo = [&](GO column) {
    Hedra::OpenFill<> fill(A, Hedra::Sync::OwnedRow);
    const auto inserter = fill.inserter();
    Kokkos::parallel_for(
        rank() == 0 ? 1 : 0, KOKKOS_LAMBDA(int) { inserter.add(GO{0}, column, 5); });
    fill.close();
  };
  EXPECT_TRUE(refuses([&] { addTo(2); }, {"row 0, column 2", "not in the graph"}));
  EXPECT_TRUE(refuses([&] { applied(A, {1, 1, 1}); }, {"half filled"}));
  addTo(1);
  EXPECT_TRUE(near(applied(A, {1, 1, 1}), {5, 0, 0}));
}

static_assert(!std::is_copy_constructible_v<Hedra::OpenFill<>> && std::is_move_constructible_v<Hedra::OpenFill<>>);

HEDRA_TEST(AssemblyInserter, AMatrixHasOneFillOpenAtATime) {
  Hedra::FixedMatrix<> A = Sparse::tridiagonal(3).fixed();
  const auto ones = KOKKOS_LAMBDA(Hedra::Row<> row) { row[0] = 1; };
  {
    const Hedra::OpenFill<> abandoned(A, Hedra::Sync::OwnedRow);
    EXPECT_TRUE(refuses([&] { Hedra::OpenFill<>(A, Hedra::Sync::OwnedRow); }, {"still open"}));
    EXPECT_TRUE(refuses([&] { A.fillRows("ones", ones); }, {"still open"}));
    EXPECT_TRUE(refuses([&] { A.valuesChanged(); }, {"still open"}));
  }
  A.fillRows("ones", ones);
  EXPECT_TRUE(near(applied(A, {1, 1, 1}), {1, 1, 1}));
}

template <int Nodes>
void insertBlock(const Hedra::Inserter<>& inserter, const RandomMesh& made, int block,
                 const RandomElement<Nodes>& functor, Hedra::Sync sync) {
  const Hedra::ElementNodes nodes = made.mesh->nodes(block);
  const auto numbers = made.mesh->graph().crsGraph()->getColMap()->getLocalMap();
  const auto insert = KOKKOS_LAMBDA(int element) {
    Hedra::ElementMatrix<Nodes, 2> K(element);
    functor(K);
    Hedra::LocalColumn local[2 * Nodes];
    GO global[2 * Nodes];
    for (int i = 0; i < 2 * Nodes; ++i) {
      local[i] = nodes(element, i / 2, i % 2);
      global[i] = numbers.getGlobalElement(local[i].value);
      inserter.addLoad(local[i], K.load(i));
    }
    if (element % 2 == 0) return inserter.addBlock(local, 2 * Nodes, local, 2 * Nodes, &K(0, 0));
    inserter.addBlock(global, 2 * Nodes, global, 2 * Nodes, &K(0, 0));
  };
  if (sync == Hedra::Sync::Atomic) return Kokkos::parallel_for(made.mesh->elements(block), insert);
  const auto& colouring = made.mesh->colouring(block);
  for (int colour = 0; colour < colouring.colours(); ++colour) {
    const auto elements = colouring.elements(colour);
    Kokkos::parallel_for(
        elements.size(), KOKKOS_LAMBDA(int i) { insert(elements(i)); });
  }
}

HEDRA_TEST(AssemblyInserter, BlocksByColourOrAtomicallyEqualPlainAssembly) {
  for (unsigned seed = 0; seed < 4; ++seed) {
    const RandomMesh made(seed, 150);
    const Hedra::Sync sync = seed < 2 ? Hedra::Sync::Colour : Hedra::Sync::Atomic;
    Hedra::FixedMatrix<> A(made.mesh->graph());
    Vector b(made.mesh->map());
    expectResident([&] {
      Hedra::OpenFill<> fill(A, b, sync);
      insertBlock(fill.inserter(), made, 0, made.triangles, sync);
      insertBlock(fill.inserter(), made, 1, made.quadrilaterals, sync);
      fill.close();
    });
    EXPECT_TRUE(near(Sparse::of(*A.crsMatrix()), made.expected));
    EXPECT_TRUE(near(b, made.loads));
  }
}

HEDRA_TEST(AssemblyInserter, OwnersSetEntriesAndOthersAreRefused) {
  const Hedra::ElementMesh<> mesh(evenMap(2), {{std::vector{0, 1}, 2}});
  Hedra::FixedMatrix<> A(mesh.graph());
  mesh.fill(A, Hedra::byElement<2>(Spring()));
  const int rows = A.graph().state().rows();
  const auto fillWith = [&](int mode) {
    Hedra::OpenFill<> fill(A, Hedra::Sync::OwnedRow, mode == 0 ? Hedra::Combine::Add : Hedra::Combine::Replace);
    const auto inserter = fill.inserter();
    Kokkos::parallel_for(
        1, KOKKOS_LAMBDA(int) {
          for (int r = 0; mode == 0 && r < rows; ++r) inserter.set(Hedra::LocalRow(r), GO{1}, 7);
          if (mode == 1) inserter.add(Hedra::LocalRow(9), Hedra::LocalColumn(0), 1);
          if (mode == 2) inserter.addLoad(GO{0}, 1);
          if (mode == 3) inserter.set(GO{0}, GO{0}, 1);
        });
    fill.close();
  };
  fillWith(0);
  EXPECT_TRUE(near(Sparse::of(*A.crsMatrix()), Sparse::dense({{1.0 * ranks(), 7}, {-1.0 * ranks(), 7}})));
  EXPECT_TRUE(refuses([&] { fillWith(1); }, {"local index 9"}));
  EXPECT_TRUE(refuses([&] { fillWith(2); }, {"without a vector"}));
  EXPECT_TRUE(ranks() == 1 || refuses([&] { fillWith(3); }, {"row 0, column 0", "another rank owns"}));
}

HEDRA_TEST(AssemblyInserter, IndicesOfAnotherMeshAreRefusedEvenWhereTheyWouldFit) {
  const Hedra::ElementMesh<> mesh(evenMap(2), {{std::vector{0, 1}, 2}}), twin(evenMap(2), {{std::vector{0, 1}, 2}});
  Hedra::FixedMatrix<> A(mesh.graph());
  const auto fillWith = [&](Hedra::ElementNodes rows, Hedra::ElementNodes columns, bool asBlock) {
    Hedra::OpenFill<> fill(A, Hedra::Sync::OwnedRow);
    const auto inserter = fill.inserter();
    Kokkos::parallel_for(
        1, KOKKOS_LAMBDA(int) {
          const Hedra::LocalColumn row = rows(0, 0), column = columns(0, 1);
          const double one = 1;
          asBlock ? inserter.addBlock(&row, 1, &column, 1, &one) : inserter.add(row, column, one);
        });
    fill.close();
  };
  for (const bool asBlock : {false, true}) {
    EXPECT_TRUE(refuses([&] { fillWith(twin.nodes(), mesh.nodes(), asBlock); }, {"another graph or mesh"}));
    EXPECT_TRUE(refuses([&] { fillWith(mesh.nodes(), twin.nodes(), asBlock); }, {"another graph or mesh"}));
    fillWith(mesh.nodes(), mesh.nodes(), asBlock);
    EXPECT_TRUE(near(Sparse::of(*A.crsMatrix()), Sparse::dense({{0, 1.0 * ranks()}, {0, 0}})));
  }
}

}  // namespace Support
