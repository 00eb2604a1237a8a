#include <Hedra_Coo.hpp>

#include "support/Testing.hpp"

namespace Support {

// A rank's share of a list of entries, dealt at random.
struct CooList {
  CooList(const std::vector<std::tuple<GO, GO, double>>& all, unsigned seed) {
    std::mt19937 random(seed);
    Values mine;
    for (const auto& [row, column, value] : all) {
      if (static_cast<int>(random() % ranks()) != rank()) continue;
      rows.push_back(row), columns.push_back(column), mine.push_back(value);
    }
    values = Hedra::Detail::toDevice<Hedra::DefaultNode>("values", mine);
  }

  void feed(Hedra::CooBatches<>&& batches, std::size_t size) const {
    for (std::size_t first = 0; first < values.size(); first += size) {
      batches.add(Kokkos::subview(values, std::pair(first, std::min(first + size, values.size()))));
    }
    batches.close();
  }

  std::vector<GO> rows, columns;
  Hedra::DeviceArray<double> values;
};

HEDRA_TEST(AssemblyCoo, A5RepeatsAreSummedAndNegativesSkipped) {
  const CooList list({{0, 0, 1}, {1, 1, 5}, {0, 0, 2}, {0, 1, -1}, {0, 1, 1}, {-1, 0, 9}}, 1);
  const Hedra::Coo<> coo(evenMap(2), list.rows, list.columns);
  Hedra::FixedMatrix<> A(coo.graph());
  coo.fill(A, list.values);
  const Sparse found = Sparse::of(*A.crsMatrix());
  EXPECT_TRUE(near(found, Sparse::dense({{3, 0}, {0, 5}}), 0));
  EXPECT_EQ(found.entries.count({0, 1}), 1U);
  EXPECT_EQ(found.entries.size(), 3U);
}

HEDRA_TEST(AssemblyCoo, WholeOrInBatchesEqualsPlainSums) {
  for (unsigned seed = 0; seed < 6; ++seed) {
    Sparse expected = Sparse::random(300, seed % 2 == 0 ? 300 : 210, seed, seed == 2);
    std::vector<std::tuple<GO, GO, double>> all;
    std::mt19937 random(seed);
    for (auto& [at, value] : expected.entries) {
      const int repeats = seed == 0 ? 1 : all.empty() ? 4000 : 1 + static_cast<int>(random() % 4);
      for (int k = 0; k < repeats; ++k) all.emplace_back(at.first, at.second, value / repeats);
      if (seed > 0 && random() % 9 == 0) all.emplace_back(at.first, -1, 1e9);
    }
    if (seed % 3 != 1) std::shuffle(all.begin(), all.end(), random);  // CPU threads divide an ordered list
    const CooList list(all, seed);
    const auto rowMap = seed < 3 ? evenMap(300) : scatteredMap(300, seed);
    const Hedra::Coo<> coo(rowMap, Hedra::Detail::toDevice<Hedra::DefaultNode>("rows", list.rows), list.columns,
                           seed % 2 == 0 ? rowMap : evenMap(210));
    Hedra::FixedMatrix<> A(coo.graph());
    expectResident([&] { coo.fill(A, list.values); });
    const Sparse whole = Sparse::of(*A.crsMatrix());
    EXPECT_TRUE(near(whole, expected)) << seed;
    expectResident([&] { list.feed(coo.inBatches(A), 97); }, 1);
    EXPECT_TRUE(near(Sparse::of(*A.crsMatrix()), whole, 0)) << seed;
    coo.fill(A, list.values, Hedra::Combine::Add);
    list.feed(coo.inBatches(A, Hedra::Combine::Add), 1000);
    for (auto& entry : expected.entries) entry.second *= 3;
    EXPECT_TRUE(actsLike(A, expected, 1e-11)) << seed;

    const Hedra::CooVector<> vector(rowMap, list.rows);
    Values sums(300);
    for (const auto& [row, column, value] : all) sums[row] += 2 * value;
    Vector b(rowMap);
    expectResident([&] {
      vector.fill(b, list.values);
      list.feed(vector.inBatches(b, Hedra::Combine::Add), 500);
    });
    EXPECT_TRUE(near(b, sums)) << seed;
  }
}

HEDRA_TEST(AssemblyCoo, FillsOfTwoVectorsMayBeOpenTogether) {
  const Hedra::CooVector<> list(evenMap(2), std::vector{0, 1});
  Vector a(evenMap(2)), b(evenMap(2));
  auto first = list.inBatches(a);
  first.add(Hedra::Detail::toDevice<Hedra::DefaultNode>("values", Values{1, 2}));
  auto second = list.inBatches(b);
  second.add(Hedra::Detail::toDevice<Hedra::DefaultNode>("values", Values{30, 40}));
  first.close();
  second.close();
  EXPECT_TRUE(near(a, {1.0 * ranks(), 2.0 * ranks()}) && near(b, {30.0 * ranks(), 40.0 * ranks()}));
}

HEDRA_TEST(AssemblyCoo, A8SumsHaveTheSameBitsWithEachNewPlan) {
  std::vector<std::tuple<GO, GO, double>> all(2000);
  for (int k = 0; k < 2000; ++k) all[k] = {0, 0, k % 2 != 0 ? 1 : k % 4 == 0 ? 1e16 : -1e16};
  const CooList list(all, 3);
  std::optional<double> first;
  for (int run = 0; run < (ranks() == 1 ? 100 : 5); ++run) {
    const Hedra::Coo<> coo(evenMap(1), list.rows, list.columns);
    Hedra::FixedMatrix<> A(coo.graph());
    coo.fill(A, list.values);
    const double sum = Sparse::of(*A.crsMatrix()).at(0, 0);
    EXPECT_EQ(sum, first.value_or(ranks() == 1 ? 1 : sum));
    first = sum;
  }
}

HEDRA_TEST(AssemblyCoo, BadListsAreRefusedAndLoseNothing) {
  const auto map = evenMap(3);
  const std::vector<int> indices{0, 1, 2};
  EXPECT_TRUE(refuses([&] { Hedra::Coo<>(map, indices, std::vector{0}); }, {"3 COO rows", "1 columns"}));
  EXPECT_TRUE(refuses([&] { Hedra::Coo<>(map, std::vector{3}, std::vector{0}); }, {"row 3", "row map"}));
  EXPECT_TRUE(refuses([&] { Hedra::Coo<>(map, std::vector{0}, std::vector{3}); }, {"column 3", "domain map"}));
  const Hedra::Coo<> coo(map, indices, indices);
  Hedra::FixedMatrix<> A(coo.graph());
  coo.fill(A, Hedra::Detail::toDevice<Hedra::DefaultNode>("values", Values{1, 2, 3}));
  const Hedra::DeviceArray<double> two("two", 2);
  EXPECT_TRUE(refuses([&] { coo.fill(A, two); }, {"3 COO indices", "2 values"}));
  EXPECT_TRUE(near(applied(A, Values(3, 1.0 / ranks())), {1, 2, 3}));
  auto batches = coo.inBatches(A);
  batches.add(two);
  EXPECT_TRUE(refuses([&] { std::ignore = coo.inBatches(A); }, {"still open"}));
  EXPECT_TRUE(refuses([&] { batches.close(); }, {"3 COO indices", "2 values"}));
}

}  // namespace Support
