#include <Hedra_Field.hpp>
#include <Hedra_Ordering.hpp>
#include <Hedra_Reductions.hpp>
#include <Hedra_Statement.hpp>

#include "support/Testing.hpp"

namespace Support {

using Hedra::field;

struct ThreeVectors {
  explicit ThreeVectors(GO size)
      : a(randomValues(size, 1)),
        b(randomValues(size, 2)),
        x(vectorOf(evenMap(size), a)),
        y(vectorOf(x.getMap(), b)),
        z(x.getMap()) {}

  template <class Value, class Loop>
  testing::AssertionResult agree(const Value& value, const Loop& loop) {
    field(z) <<= value;
    Values expected(a.size());
    std::transform(a.begin(), a.end(), b.begin(), expected.begin(), loop);
    return near(z, expected, 1e-14);
  }

  Values a, b;
  Vector x, y, z;
};

HEDRA_TEST(FieldsExpressions, EveryOperationEqualsAPlainLoop) {
  for (const GO size : {1, 700}) {
    ThreeVectors v(size);
    const auto x = field(std::as_const(v.x)), y = field(std::as_const(v.y));
    EXPECT_TRUE(
        v.agree(2 * x - y / (3 + x) + -y * 0.5, [](double a, double b) { return 2 * a - b / (3 + a) + -b * 0.5; }));
    EXPECT_TRUE(v.agree(
        (x < y) + 2 * (x >= 0.2 && !(y > 0)) + 4 * (x <= y || x == y) + 8 * (x != y) + (x > y) / 2,
        [](double a, double b) { return (a < b) + 2 * (a >= 0.2 && b <= 0) + 4 * (a <= b) + 8 + (a > b) / 2.0; }));
    EXPECT_TRUE(
        v.agree(sqrt(abs(x)) + cbrt(y) + exp(x) + log(2 + y) + log10(2 + x) + floor(9 * x) + ceil(9 * y) + erf(x),
                [](double a, double b) {
                  return std::sqrt(std::abs(a)) + std::cbrt(b) + std::exp(a) + std::log(2 + b) + std::log10(2 + a) +
                         std::floor(9 * a) + std::ceil(9 * b) + std::erf(a);
                }));
    EXPECT_TRUE(v.agree(
        sin(x) + 2 * cos(y) + tan(x) + asin(y) + 3 * acos(x) + atan(y) + sinh(x) + cosh(y) + tanh(x) + atan2(x, y),
        [](double a, double b) {
          return std::sin(a) + 2 * std::cos(b) + std::tan(a) + std::asin(b) + 3 * std::acos(a) + std::atan(b) +
                 std::sinh(a) + std::cosh(b) + std::tanh(a) + std::atan2(a, b);
        }));
    EXPECT_TRUE(
        v.agree(pow(x, 3) + pow(y - 2, -5) + pow(x, 0) + pow(2 + x, 1.5) + pow(2, y) + min(x, y) - 2 * max(x, 0),
                [](double a, double b) {
                  return std::pow(a, 3) + std::pow(b - 2, -5) + 1 + std::pow(2 + a, 1.5) + std::pow(2, b) +
                         std::min(a, b) - 2 * std::max(a, 0.0);
                }));
    const auto mix = Hedra::pointwise(KOKKOS_LAMBDA(double a, double b, int n) { return a * n - b; });
    const auto where = Hedra::pointwise([](double a) { return a; }, KOKKOS_LAMBDA(double a) { return a + 100; });
    EXPECT_TRUE(v.agree(mix(x + 1, y, 3) + where(y),
                        [](double a, double b) { return (a + 1) * 3 - b + (b + (onGpu ? 100 : 0)); }));
  }
}

HEDRA_TEST(FieldsExpressions, CondTakesTheFirstMatchAndEvaluatesNothingElse) {
  ThreeVectors v(500);
  const auto x = field(v.x), y = field(v.y);
  const Kokkos::View<int> calls("calls");
  const auto counted = Hedra::pointwise(KOKKOS_LAMBDA(double a) { return Kokkos::atomic_fetch_add(&calls(), 1), a; });
  static_assert(!Hedra::Detail::isExpression<decltype(Hedra::cond(x > 0, y))>);
  EXPECT_TRUE(v.agree(Hedra::cond(x > 0.5, 1)(x > 0, counted(y))(-y), [](double a, double b) {
    return a > 0.5 ? 1 : a > 0 ? b : -b;
  }));
  int mine = 0;
  Kokkos::deep_copy(mine, calls);
  EXPECT_EQ(Hedra::Detail::reduced(*world(), Teuchos::REDUCE_SUM, mine),
            std::count_if(v.a.begin(), v.a.end(), [](double a) { return a > 0 && a <= 0.5; }));
}

HEDRA_TEST(FieldsExpressions, CompoundMaskedAndSimultaneousAssignments) {
  ThreeVectors v(300);
  const auto x = field(v.x), y = field(v.y);
  x += y;
  x *= 3;
  where(y > 0, x) -= 1;
  x /= 2;
  assign(set(x, y), set(where(x > 0, y), x));
  Values first = v.b, second = v.b;
  for (std::size_t i = 0; i < first.size(); ++i) {
    if (const double value = ((v.a[i] + v.b[i]) * 3 - (v.b[i] > 0 ? 1 : 0)) / 2; value > 0) second[i] = value;
  }
  EXPECT_TRUE(near(v.x, first));
  EXPECT_TRUE(near(v.y, second));
  EXPECT_TRUE(refuses([&] { assign(set(x, 1), set(x, 2)); }, {"same memory"}));
  Vector longer(evenMap(400));
  EXPECT_TRUE(refuses([&] { x <<= field(longer); }, {"300 entries", "400 entries"}));
}

HEDRA_TEST(FieldsExpressions, ViewsOfAnyLayoutAreWrapped) {
  const Kokkos::View<double***, Kokkos::LayoutLeft> left("left", 5, 4, 3);
  const Kokkos::View<float***, Kokkos::LayoutRight> right("right", 5, 4, 3);
  const Kokkos::View<double***, Kokkos::LayoutRight> large("large", 5, 8, 3);
  Kokkos::parallel_for(
      60, KOKKOS_LAMBDA(int p) { left(p % 5, p / 5 % 4, p / 20) = p; });
  const auto low = Kokkos::subview(large, Kokkos::ALL, std::pair(0, 4), Kokkos::ALL),
             high = Kokkos::subview(large, Kokkos::ALL, std::pair(4, 8), Kokkos::ALL);
  field(right) <<= 2 * field(left);
  field(right) += 1;
  field(low) <<= field(right) - field(left);
  field(high) <<= -field(low);
  const auto host = Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), large);
  for (int p = 0; p < 120; ++p)
    EXPECT_EQ(host(p % 5, p / 5 % 4 + p / 60 * 4, p % 60 / 20), (p < 60 ? 1 : -1) * (p % 60 + 1));
  EXPECT_EQ(sum(field(Kokkos::subview(large, Kokkos::ALL, 0, 0), world())).value(), 15 * ranks());
  EXPECT_TRUE(ranks() == 1 || refuses([&] { sum(field(left)); }, {"field(view, comm)"}));
  EXPECT_TRUE(refuses([&] { field(low) <<= field(Kokkos::subview(large, Kokkos::ALL, std::pair(1, 5), Kokkos::ALL)); },
                      {"overlapping view"}));
  EXPECT_TRUE(
      refuses([&] { field(left) <<= field(Kokkos::View<double***>("other", 4, 5, 3)); }, {"5 x 4 x 3", "4 x 5 x 3"}));
}

HEDRA_TEST(FieldsExpressions, ReductionsEqualPlainLoops) {
  for (const GO size : {2, 9001}) {
    ThreeVectors v(size);
    const auto x = field(v.x), y = field(v.y);
    Values expected{0, HUGE_VAL, -HUGE_VAL, 0, 0, 0, 0, 0};
    for (GO i = 0; i < size; ++i) {
      const double a = v.a[i], e = a - 2 * v.b[i];
      expected = {expected[0] + e,
                  std::min(expected[1], e),
                  std::max(expected[2], e),
                  expected[3] + a * e,
                  expected[4] + std::abs(e),
                  std::hypot(expected[5], e),
                  std::max(expected[6], std::abs(e)),
                  expected[7] + (a > 0 ? 1 : 0)};
    }
    const auto e = x - 2 * y;
    EXPECT_TRUE(near({sum(e).value(), min(e).value(), max(e).value(), dot(x, e).value(), norm1(e).value(),
                      norm2(e).value(), normInf(e).value(), sum(x > 0).value()},
                     expected, 1e-14));
    const auto poisoned = Hedra::cond(x == v.a[1], notANumber)(x);
    EXPECT_TRUE(std::isnan(max(poisoned).value()) && std::isnan(min(poisoned).value()));
    EXPECT_TRUE(std::isnan(normInf(poisoned).value()));
  }
  const auto none = field(Hedra::DeviceArray<double>("none", 0), world());
  static_assert(!std::is_assignable_v<std::remove_const_t<decltype(none)>, decltype(none)>);
  EXPECT_EQ(normInf(none).value(), 0);
  const auto single = field(Hedra::DeviceArray<float>("single", 3), world());
  single <<= 0.5F;
  EXPECT_EQ(sum(single).value(), 1.5 * ranks());
}

HEDRA_TEST(FieldsExpressions, O5WithDeviceScalarsAsOperands) {
  const Hedra::FixedMatrix<> M = Sparse::dense({{1.5, 0, 3.5}, {0, 1.3, 2.1}, {3.3, 0, 0}}).fixed();
  Vector x = vectorOf(M.getDomainMap(), {1, 1, 1}), y = vectorOf(x.getMap(), {2, 2, 2}), Mx(x.getMap()), My(x.getMap()),
         z(x.getMap());
  const Hedra::TransferLog log;
  Hedra::DeviceScalar<> k, quotient;
  expectResident([&] {
    M.apply(x, Mx);
    M.apply(y, My);
    quotient = k = dot(field(Mx), field(Mx)) / dot(field(My), field(My));
    field(z) <<= k * field(y);
    k = sum(field(z) / k);
  });
  EXPECT_EQ(log.total().waits == 0, ranks() == 1);
  EXPECT_TRUE(near(Values{quotient.value(), k.value()}, {0.25, 6}));
  EXPECT_TRUE(near(z, {0.5, 0.5, 0.5}));
}

HEDRA_TEST(FieldsExpressions, StatementsOnSeparateInstancesCanBeOrdered) {
  const GO size = 1 << 20;
  Vector a(evenMap(size)), b(a.getMap()), c(a.getMap());
  const OtherInstance first, second;
  Kokkos::fence();
  for (int round = 1; round <= 3; ++round) {
    assign(first.exec, set(field(a), exp(log(field(c) + round))));
    assign(second.exec, set(field(b), 2.0));
    Hedra::orderAfter(second.exec, first.exec);
    const Hedra::DeviceScalar<> total = sum(field(a) * field(b), second.exec);
    assign(first.exec, set(field(c), total / size));
    Hedra::orderAfter(Kokkos::DefaultExecutionSpace(), first.exec);
  }
  EXPECT_NEAR(max(field(c)).value(), 22, 1e-9);
}

}  // namespace Support
