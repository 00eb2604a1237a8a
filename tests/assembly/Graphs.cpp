#include "support/Testing.hpp"

namespace Support {

// A rank's CSR arrays of a matrix, with each row shuffled.
struct UserArrays {
  UserArrays(const Sparse& A, const Map& map, int base) {
    std::mt19937 random(7);
    offsets.push_back(base);
    for (int r = 0; r < Hedra::Detail::localSize(map); ++r) {
      const GO row = map.getGlobalElement(r);
      std::vector<std::pair<std::pair<GO, GO>, double>> entries(A.entries.lower_bound({row, 0}),
                                                                A.entries.lower_bound({row + 1, 0}));
      std::shuffle(entries.begin(), entries.end(), random);
      for (const auto& [at, value] : entries)
        columns.push_back(static_cast<int>(at.second) + base), values.push_back(value);
      offsets.push_back(static_cast<int>(columns.size()) + base);
    }
  }
  std::vector<int> offsets, columns;
  Values values;
};

HEDRA_TEST(AssemblyGraph, A12UnsortedCsrFromZeroOrOneOnHostOrDevice) {
  using Hedra::DefaultNode;
  for (unsigned seed = 0; seed < 8; ++seed) {
    const Sparse expected = Sparse::random(60, seed < 4 ? 60 : 45, seed, seed % 3 == 0);
    const auto rows = seed % 4 < 2 ? evenMap(60) : scatteredMap(60, seed),
               domain = seed < 4 ? rows : scatteredMap(45, seed);
    const UserArrays user(expected, *rows, static_cast<int>(seed % 2));
    const Hedra::FixedGraph<> graph =
        seed % 3 == 1 ? Hedra::FixedGraph<>(rows, user.offsets, user.columns, domain)
                      : Hedra::FixedGraph<>(rows, Hedra::Detail::toDevice<DefaultNode>("offsets", user.offsets),
                                            Hedra::Detail::toDevice<DefaultNode>("columns", user.columns), domain);
    Hedra::FixedMatrix<> A(graph);
    const auto positions = graph.positionsOf(user.offsets, user.columns);
    const auto values = Hedra::Detail::toDevice<DefaultNode>("values", user.values);
    const Hedra::DeviceCsr<> csr = A.deviceCsr();
    Kokkos::parallel_for(
        Range(0, values.size()), KOKKOS_LAMBDA(int k) { csr.values[positions(k)] = values(k); });
    A.valuesChanged();
    EXPECT_TRUE(near(Sparse::of(*A.crsMatrix()), expected, 0)) << seed;
    EXPECT_TRUE(actsLike(A, expected)) << seed;
    EXPECT_TRUE(actsLike(*A.crsMatrix(), expected)) << seed;
  }
}

HEDRA_TEST(AssemblyGraph, BadCsrIsRefusedOnAllRanks) {
  const auto map = evenMap(GO{2} * ranks());
  const auto build = [&](const std::vector<int>& offsets, const std::vector<int>& columns) {
    const bool guilty = rank() == ranks() - 1;
    return [=] {
      Hedra::FixedGraph<>(map, guilty ? offsets : std::vector{0, 0, 0}, guilty ? columns : std::vector<int>());
    };
  };
  EXPECT_TRUE(refuses(build({0, 1}, {0}), {"2 offsets", "need 3"}));
  EXPECT_TRUE(refuses(build({2, 3, 4}, {0, 1}), {"not at 0 or 1"}));
  EXPECT_TRUE(refuses(build({0, 2, 1}, {0}), {"decrease"}));
  EXPECT_TRUE(refuses(build({0, 1, 3}, {0, 1}), {"3 entries", "2 columns"}));
  EXPECT_TRUE(refuses(build({0, 1, 2}, {0, 99}), {"column 99", "domain map"}));
  EXPECT_TRUE(refuses(build({0, 1, 2}, {0, -4}), {"column -4"}));
  EXPECT_TRUE(refuses(build({0, 0, 2}, {1, 1}), {"column 1 twice", text("row ", 2 * ranks() - 1)}));
  EXPECT_TRUE(refuses([&] { Hedra::FixedGraph<>(Teuchos::rcp(new Tpetra::CrsGraph<>(map, 1))); }, {"fillComplete"}));
}

HEDRA_TEST(AssemblyGraph, A13ThreeMatricesShareOneAnalysisOnASubCommunicator) {
  const bool inside = rank() < (ranks() + 1) / 2;
  const auto comm = world()->split(inside ? 0 : 1, rank());
  if (!inside) return;
  const auto graph = Sparse::tridiagonal(3).stock(evenMap(3, comm))->getCrsGraph();
  Hedra::FixedMatrix<> M(graph), K(graph), sum(M.graph());
  EXPECT_TRUE(K.graph() == M.graph());
  EXPECT_EQ(K.deviceCsr().columns, sum.deviceCsr().columns);
  M.fillRows(
      "mass", KOKKOS_LAMBDA(Hedra::Row<> row) {
        for (int k = 0; k < row.size(); ++k) row[k] = row.isDiagonal(k) ? 1 : 0;
      });
  K.fillRows(
      "stiffness", KOKKOS_LAMBDA(Hedra::Row<> row) {
        for (int k = 0; k < row.size(); ++k) row[k] = row.isDiagonal(k) ? 2 : -1;
      });
  const Hedra::DeviceCsr<> m = M.deviceCsr(), s = K.deviceCsr();
  sum.fillRows(
      "M + dt K", KOKKOS_LAMBDA(Hedra::Row<> row) {
        const std::size_t first = m.offsets[row.index().value];
        for (int k = 0; k < row.size(); ++k) row[k] = m.values[first + k] + 0.5 * s.values[first + k];
      });
  EXPECT_TRUE(near(Sparse::of(*sum.crsMatrix()), Sparse::dense({{2, -0.5, 0}, {-0.5, 2, -0.5}, {0, -0.5, 2}})));
}

HEDRA_TEST(AssemblyGraph, TheAnalysisAddsAFifthAtMost) {
  for (const Sparse& A : {Sparse::diffusion(80), Sparse::tridiagonal(6000), Sparse::random(6000, 6000, 1),
                          Sparse::random(6000, 6000, 2, true)}) {
    const Hedra::FixedGraph<> graph = A.fixed().graph();
    EXPECT_LE(graph.analysisBytes(),
              (12 * graph.state().entries() + 8 * static_cast<std::size_t>(graph.state().rows())) / 5);
  }
}

}  // namespace Support
