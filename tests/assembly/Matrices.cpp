#include "support/Testing.hpp"

namespace Support {

template <class A, class B, class = void>
inline constexpr bool comparable = false;
template <class A, class B>
inline constexpr bool comparable<A, B, std::void_t<decltype(std::declval<A>() == std::declval<B>())>> = true;
static_assert(!comparable<Hedra::LocalRow, Hedra::LocalColumn> && !comparable<Hedra::LocalRow, GO> &&
              !comparable<Hedra::LocalColumn, int>);
static_assert(!std::is_invocable_v<Hedra::Ghosted<>, GO> && std::is_invocable_v<Hedra::Ghosted<>, Hedra::LocalColumn>);

// Between them these have shaped, narrow, plain and long tiles, with and without ghosts.
std::vector<Sparse> everyKindOfGraph() {
  Sparse mixed = Sparse::diffusion(50, 0.3), wide{300, 300};
  for (GO j = 0; j < mixed.columns; ++j) mixed.entries[{700, j}] = uniform(j);
  for (GO k = 0; k < wide.rows * 90; ++k) wide.entries[{k / 90, (k / 90 + k % 90) % 300}] = uniform(k);
  return {Sparse::tridiagonal(3),
          Sparse{5, 5},
          Sparse::diffusion(37, 0.3),
          mixed,
          wide,
          Sparse::random(900, 900, 1),
          Sparse::random(700, 4200, 2, true),
          Sparse::random(400, 300000, 3),
          Sparse::random(4200, 50, 4, true)};
}

HEDRA_TEST(AssemblyMatrix, O4ApplyEqualsTheReferenceOnEveryKindOfGraph) {
  unsigned seed = 0;
  for (const Sparse& expected : everyKindOfGraph()) {
    EXPECT_TRUE(actsLike(expected.fixed(), expected)) << seed;
    EXPECT_TRUE(actsLike(expected.fixed(scatteredMap(expected.rows, ++seed)), expected)) << seed;
  }
}

// Tpetra keeps rows in the order given if it is told that they are not sorted.
RCP<Tpetra::CrsMatrix<>> withRowsReversed(const Tpetra::CrsMatrix<>& A) {
  const auto local = A.getLocalMatrixDevice();
  const Teuchos::ArrayRCP<std::size_t> offsets(local.numRows() + 1, 0);
  const Teuchos::ArrayRCP<int> columns(local.nnz());
  const Teuchos::ArrayRCP<double> values(local.nnz());
  const auto onHost = [](const auto& view) { return Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), view); };
  const auto starts = onHost(local.graph.row_map);
  const auto sortedColumns = onHost(local.graph.entries);
  const auto sortedValues = onHost(local.values);
  for (int r = 0; r < local.numRows(); ++r) {
    offsets[r + 1] = starts(r + 1);
    std::reverse_copy(sortedColumns.data() + starts(r), sortedColumns.data() + starts(r + 1),
                      columns.get() + starts(r));
    std::reverse_copy(sortedValues.data() + starts(r), sortedValues.data() + starts(r + 1), values.get() + starts(r));
  }
  const auto reversed =
      Teuchos::rcp(new Tpetra::CrsMatrix<>(A.getRowMap(), A.getColMap(), offsets, columns, values,
                                           Teuchos::parameterList(ParameterList().set("sorted", false))));
  reversed->expertStaticFillComplete(A.getDomainMap(), A.getRangeMap());
  return reversed;
}

HEDRA_TEST(AssemblyMatrix, AnAdoptedMatrixMayHaveUnsortedRows) {
  for (const Sparse& expected : everyKindOfGraph()) {
    const Hedra::FixedMatrix<> A(withRowsReversed(*expected.stock(evenMap(expected.rows), evenMap(expected.columns))));
    EXPECT_TRUE(actsLike(A, expected)) << expected.rows;
    if (expected.rows != expected.columns) continue;
    Vector diagonal(A.getRangeMap());
    EXPECT_TRUE(A.copyDiagonalBlocks(diagonal));
    EXPECT_TRUE(near(diagonal, expected.diagonal())) << expected.rows;
  }
}

// On a GPU, the number of tiles decides how many columns go through a tile together.
HEDRA_TEST(AssemblyMatrix, EachOfManyColumnsGetsTpetrasProduct) {
  for (const Sparse& entries : {Sparse::random(700, 4200, 2, true), Sparse::tridiagonal(40000),
                                Sparse::tridiagonal(70000), Sparse::tridiagonal(140000)}) {
    const Hedra::FixedMatrix<> A = entries.fixed();
    for (const int count : {2, 6, 7, 8}) {
      MultiVector X(A.getDomainMap(), count), Y(A.getRangeMap(), count);
      for (int j = 0; j < count; ++j)
        Tpetra::deep_copy(*X.getVectorNonConst(j), vectorOf(X.getMap(), randomValues(entries.columns, j)));
      Y.putScalar(notANumber);
      A.apply(X, Y);
      for (int j = 0; j < count; ++j) {
        Vector rest(*Y.getVector(j), Teuchos::Copy);
        A.crsMatrix()->apply(*X.getVector(j), rest, Teuchos::NO_TRANS, -1, 1);
        EXPECT_LT(rest.norm2(), 1e-11) << entries.rows << " rows, column " << j << " of " << count;
      }
    }
  }
}

// Runs of 1 to 20 rows with one shape, which is one of a few or, if there are none, a new one. Rows have 0 to 19
// entries.
Sparse runsOfRows(unsigned seed, unsigned shapes) {
  constexpr GO rows = 3000, band = 60;
  std::mt19937 random(seed);
  Sparse A{rows, rows + band};
  for (GO i = 0; i < rows;) {
    const auto shape = static_cast<unsigned>(shapes > 0 ? 3 * (seed + random() % shapes) : random());
    for (const GO end = std::min<GO>(rows, i + 1 + static_cast<GO>(random() % 20)); i < end; ++i) {
      for (GO k = 0; k < shape % 20; ++k) A.entries[{i, i + (k * 7 + shape) % band}] = 0.5 + uniform(i * 20 + k);
    }
  }
  return A;
}

HEDRA_TEST(AssemblyMatrix, RowsAndRunsOfEveryLengthGiveTheReferenceProduct) {
  for (unsigned seed = 0; seed < 8; ++seed) {
    const Sparse expected = runsOfRows(seed, seed % 2 * 6);
    const Hedra::FixedMatrix<> A = expected.fixed();
    EXPECT_TRUE(actsLike(A, expected)) << seed;
    // An infinite operand must reach just the rows that read it, and must not turn into a NaN there.
    Values x(expected.columns, 1);
    for (std::size_t j = seed; j < x.size(); j += 31) x[j] = HUGE_VAL;
    const Values found = applied(A, x), right = expected.times(x);
    for (std::size_t i = 0; i < right.size(); ++i) {
      EXPECT_TRUE(found[i] == right[i] || std::abs(found[i] - right[i]) < 1e-12) << seed << ", row " << i;
    }
  }
}

HEDRA_TEST(AssemblyMatrix, RowsArriveZeroedOrWithTheirValuesOnEveryKindOfGraph) {
  for (Sparse& expected : everyKindOfGraph()) {
    Hedra::FixedMatrix<> A = expected.fixed(expected.rows == 900 ? scatteredMap(900, 1) : Teuchos::null);
    const auto add = KOKKOS_LAMBDA(Hedra::Row<> row) {
      for (int k = 0; k < row.size(); ++k)
        row[k] += 1e-3 * static_cast<double>(row.globalIndex() - 2 * row.globalColumn(k)) + (row.isDiagonal(k) ? 1 : 0);
    };
    const auto added = [](std::pair<GO, GO> at) {
      return 1e-3 * static_cast<double>(at.first - 2 * at.second) + (at.first == at.second ? 1 : 0);
    };
    A.updateRows("add", add);
    for (auto& [at, value] : expected.entries) value += added(at);
    EXPECT_TRUE(near(Sparse::of(*A.crsMatrix()), expected));
    const OtherInstance other;
    A.fillRows("set", other.exec, add);
    for (auto& [at, value] : expected.entries) value = added(at);
    EXPECT_TRUE(near(applied(A, randomValues(expected.columns, 1)), expected.times(randomValues(expected.columns, 1))));
  }
}

HEDRA_TEST(AssemblyMatrix, AGhostedReaderIsNeverStaleInAFill) {
  Sparse expected = Sparse::diffusion(9);
  Hedra::FixedMatrix<> A = expected.fixed(scatteredMap(81, 2));
  const Values u = randomValues(81, 3);
  Vector x(A.getDomainMap());
  const auto T = A.ghosted(x);
  Tpetra::deep_copy(x, vectorOf(x.getMap(), u));
  A.fillRows(
      "differences", KOKKOS_LAMBDA(Hedra::Row<> row) {
        for (int k = 0; k < row.size(); ++k) row[k] = 2 * T(row.index()) - T(row.column(k));
      });
  for (auto& [at, value] : expected.entries) value = 2 * u[at.first] - u[at.second];
  EXPECT_TRUE(near(Sparse::of(*A.crsMatrix()), expected));
  EXPECT_TRUE(near(x, u));
}

HEDRA_TEST(AssemblyMatrix, A7A9TpetraSeesEachRefillWhileTheWrapperLives) {
  Hedra::FixedMatrix<> A = Sparse::tridiagonal(3).fixed();
  const Hedra::DeviceCsr<> before = A.deviceCsr();
  Vector diagonal(A.getRangeMap());
  A.crsMatrix()->getLocalDiagCopy(diagonal);
  EXPECT_TRUE(near(diagonal, {2, 2, 2}));
  EXPECT_DOUBLE_EQ(A.crsMatrix()->getFrobeniusNorm(), 4);
  A.updateRows(
      "double", KOKKOS_LAMBDA(Hedra::Row<> row) {
        for (int k = 0; k < row.size(); ++k) row[k] *= 2;
      });
  EXPECT_DOUBLE_EQ(A.crsMatrix()->getFrobeniusNorm(), 8);
  EXPECT_TRUE(near(Sparse::of(*A.crsMatrix()).diagonal(), {4, 4, 4}));
  const Hedra::DeviceCsr<> after = A.deviceCsr();
  EXPECT_TRUE(after.values == before.values && after.columns == before.columns && after.offsets == before.offsets);
}

HEDRA_TEST(AssemblyMatrix, AnAdoptedMatrixIsNotCopiedAndFollowsTpetra) {
  Sparse expected = Sparse::diffusion(6);
  const auto stock = expected.stock(evenMap(36));
  Hedra::FixedMatrix<> A(stock);
  EXPECT_EQ(A.crsMatrix().get(), stock.get());
  stock->resumeFill();
  EXPECT_TRUE(refuses([&] { applied(A, Values(36, 1)); }, {"fillComplete"}));
  if (rank() == 0) stock->replaceGlobalValues(0, Teuchos::tuple<GO>(1), Teuchos::tuple(9.0));
  stock->fillComplete();
  A.valuesChanged();
  expected.entries[{0, 1}] = 9;
  EXPECT_TRUE(actsLike(A, expected));
}

HEDRA_TEST(AssemblyMatrix, AMatrixWithFewerRowsThanRanksIsAdopted) {
  const Sparse expected = Sparse::tridiagonal(std::max(ranks() - 1, 1));
  const auto map = evenMap(expected.rows);
  const auto dynamic = Teuchos::rcp(new Tpetra::CrsMatrix<>(map, 3));
  for (const auto& [at, value] : expected.entries) {
    if (map->isNodeGlobalElement(at.first))
      dynamic->insertGlobalValues(at.first, Teuchos::tuple(at.second), Teuchos::tuple(value));
  }
  dynamic->fillComplete();
  EXPECT_TRUE(actsLike(Hedra::FixedMatrix<>(dynamic), expected));

  const auto onStaticGraph = Teuchos::rcp(new Tpetra::CrsMatrix<>(dynamic->getCrsGraph()));
  for (const auto& [at, value] : expected.entries) {
    if (map->isNodeGlobalElement(at.first))
      onStaticGraph->replaceGlobalValues(at.first, Teuchos::tuple(at.second), Teuchos::tuple(value));
  }
  onStaticGraph->fillComplete();
  EXPECT_TRUE(actsLike(Hedra::FixedMatrix<>(onStaticGraph), expected));
}

HEDRA_TEST(AssemblyMatrix, RowsSharedBetweenRanksAreSummed) {
  const auto all = Teuchos::rcp(new const Map(Teuchos::OrdinalTraits<Tpetra::global_size_t>::invalid(),
                                              Teuchos::tuple<GO>(0, 1, 2)(), 0, world()));
  const auto stock = Teuchos::rcp(new Tpetra::CrsMatrix<>(all, 1));
  for (GO i = 0; i < 3; ++i) stock->insertGlobalValues(i, Teuchos::tuple<GO>(2 - i), Teuchos::tuple(1.0));
  stock->fillComplete(evenMap(3), evenMap(3));
  const double sum = ranks();
  EXPECT_TRUE(actsLike(Hedra::FixedMatrix<>(stock), Sparse::dense({{0, 0, sum}, {0, sum, 0}, {sum, 0, 0}})));
}

HEDRA_TEST(AssemblyMatrix, SharedAndReplicatedRowsHaveTheSumsProductAndDiagonal) {
  const Sparse part = Sparse::dense({{1, 2, 0}, {0, 3, 4}, {5, 0, 6}});
  const auto everywhere = Teuchos::rcp(new const Map(3, 0, world(), Tpetra::LocallyReplicated));
  const auto shared = Teuchos::rcp(new const Map(Teuchos::OrdinalTraits<Tpetra::global_size_t>::invalid(),
                                                 Teuchos::tuple<GO>(0, 1, 2)(), 0, world()));
  // Tpetra sums the ranks' rows, except that it takes replicated ones once for a distributed range.
  for (const auto& [rows, map, copies] :
       {std::tuple(shared, evenMap(3), ranks()), std::tuple(everywhere, everywhere, ranks()),
        std::tuple(everywhere, evenMap(3), 1)}) {
    const auto stock = Teuchos::rcp(new Tpetra::CrsMatrix<>(rows, rows, 2));
    for (const auto& [at, value] : part.entries) {
      if (value != 0) stock->insertGlobalValues(at.first, Teuchos::tuple(at.second), Teuchos::tuple(value));
    }
    stock->fillComplete(map, map);
    for (const Hedra::OperatorRef<>& A :
         {Hedra::OperatorRef<>(stock), Hedra::OperatorRef<>(Hedra::FixedMatrix<>(stock))}) {
      Vector ones(map), product(map), diagonal(map);
      ones.putScalar(1);
      A->apply(ones, product);
      ASSERT_TRUE(A.copyDiagonalBlocks(diagonal));
      for (int i = 0; i < Hedra::Detail::localSize(*map); ++i) {
        EXPECT_EQ(product.getData()[i], copies * part.times({1, 1, 1})[map->getGlobalElement(i)]);
        EXPECT_EQ(diagonal.getData()[i], copies * part.diagonal()[map->getGlobalElement(i)]);
      }
      MultiVector blocks(map, 3);
      EXPECT_TRUE(ranks() == 1 || refuses([&] { A.copyDiagonalBlocks(blocks); }, {"row map is its range map"}));
    }
  }
  const Tpetra::CrsMatrix<> unfinished(evenMap(3), 1);
  EXPECT_TRUE(refuses([&] { Hedra::OperatorRef<>{unfinished}; }, {"fillComplete"}));
}

HEDRA_TEST(AssemblyMatrix, StridedOperandsMayAliasThoughARankIsEmpty) {
  const Sparse expected = Sparse::tridiagonal(std::max(ranks() - 1, 1));
  const Hedra::FixedMatrix<> A = expected.fixed();
  MultiVector three(A.getDomainMap(), 3);
  for (int j = 0; j < 3; ++j) three.getVectorNonConst(j)->putScalar(j + 1);
  A.apply(*three.subView(Teuchos::tuple<std::size_t>(2, 0)), *three.subViewNonConst(Teuchos::Range1D(0, 1)));
  EXPECT_TRUE(near(gathered(three, 0), expected.times(Values(expected.rows, 3))));
  EXPECT_TRUE(near(gathered(three, 1), expected.times(Values(expected.rows, 1))));
}

HEDRA_TEST(AssemblyMatrix, OperandsMayAliasOrBeStridedAndMustMatch) {
  const Sparse expected = Sparse::diffusion(8, 0.2);
  const Hedra::FixedMatrix<> A = expected.fixed();
  const Values u = randomValues(64, 1);
  Vector x = vectorOf(A.getDomainMap(), u);
  A.apply(x, x);
  EXPECT_TRUE(near(x, expected.times(u)));

  MultiVector four(A.getDomainMap(), 4);
  Tpetra::deep_copy(*four.getVectorNonConst(2), x);
  A.apply(*four.subView(Teuchos::tuple<std::size_t>(2, 0)), *four.subViewNonConst(Teuchos::tuple<std::size_t>(3, 1)));
  EXPECT_TRUE(near(gathered(four, 3), expected.times(expected.times(u))));
  EXPECT_TRUE(near(gathered(four, 1), Values(64, 0)));

  EXPECT_TRUE(refuses([&] { A.apply(Vector(evenMap(80)), x); }, {"X must be on", "64 entries", "80 entries"}));
  EXPECT_TRUE(refuses([&] { A.apply(Vector(scatteredMap(64, 1)), x); }, {"X must be on"}));
  EXPECT_TRUE(refuses([&] { A.apply(four, x); }, {"X has 4"}));
}

}  // namespace Support
