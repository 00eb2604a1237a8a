#include <Hedra_VectorMath.hpp>

#include "support/Testing.hpp"

namespace Support {

HEDRA_TEST(CoreScalars, O5QuotientOfDotProductsScalesAVectorWithoutWaiting) {
  const Hedra::FixedMatrix<> M = Sparse::dense({{1.5, 0, 3.5}, {0, 1.3, 2.1}, {3.3, 0, 0}}).fixed();
  const auto map = M.getDomainMap();
  const Vector x = vectorOf(map, {1, 1, 1}), y = vectorOf(map, {2, 2, 2});
  Vector Mx(map), My(map), z(map);
  z.putScalar(notANumber);
  const Hedra::TransferLog log;
  M.apply(x, Mx);
  M.apply(y, My);
  Hedra::DeviceScalar<> k = Hedra::dot(Mx, Mx) / Hedra::dot(My, My);
  Hedra::update(z, k, y, 0);
  const Hedra::DeviceScalar<> quotient = k;
  k = Hedra::dot(z, y);
  EXPECT_EQ(log.total().waits == 0, ranks() == 1);
  EXPECT_DOUBLE_EQ(quotient.value(), 0.25);
  EXPECT_DOUBLE_EQ(k.value(), 3);
  EXPECT_TRUE(near(z, {0.5, 0.5, 0.5}));
}

HEDRA_TEST(CoreScalars, ArithmeticEqualsTheHosts) {
  const Vector x = vectorOf(evenMap(2), {3, 4});
  Hedra::DeviceScalar<> a = Hedra::norm2(x);
  const Hedra::DeviceScalar<> b = -a / 2 + 1;
  a *= sqrt(abs(b)) - max(b, 0.25) * min(b, a);
  EXPECT_DOUBLE_EQ(a.value(), 5 * (std::sqrt(1.5) + 0.25 * 1.5));
  EXPECT_TRUE(std::isnan(max(sqrt(b), 1).value()));
  EXPECT_TRUE(std::isnan(min(1, sqrt(b)).value()));
  EXPECT_EQ((Hedra::DeviceScalar<>(2) + 3).value(), 5);
}

HEDRA_TEST(CoreScalars, ReductionsMatchLongDoubleSumsAndRepeatExactly) {
  for (const GO size : {0, 1, 3, 127, 513, 5000, 700001}) {
    const auto map = evenMap(size);
    const Values a = randomValues(size, 1), b = randomValues(size, 2);
    const Vector x = vectorOf(map, a), y = vectorOf(map, b);
    const double found = Hedra::dot(x, y).value();
    EXPECT_NEAR(found, static_cast<double>(std::inner_product(a.begin(), a.end(), b.begin(), 0.0L)),
                1e-13 * std::sqrt(size))
        << size;
    EXPECT_EQ(Hedra::dot(x, y).value(), found);
  }
}

HEDRA_TEST(CoreScalars, NormNeitherOverflowsNorUnderflows) {
  for (const double scale : {1e-300, 1e-160, 1.0, 1e146, 1e300}) {
    EXPECT_DOUBLE_EQ(Hedra::norm2(vectorOf(evenMap(3), {3 * scale, 0, -4 * scale})).value(), 5 * scale);
  }
  EXPECT_TRUE(std::isnan(Hedra::norm2(vectorOf(evenMap(3), {1e300, notANumber, 1e-300})).value()));
}

HEDRA_TEST(CoreScalars, ALoopStopsAllocatingAndAKernelReadsThem) {
  const Vector x = vectorOf(evenMap(4), {1, 1, 1, 1});
  const Hedra::DeviceArray<double> seen("seen", 1);
  expectResident(
      [&] {
        const Hedra::DeviceScalar<> k = Hedra::dot(x, x) * Hedra::norm2(x);
        const auto reader = k.reader();
        Kokkos::parallel_for(
            1, KOKKOS_LAMBDA(int) { seen(0) = reader(); });
      },
      300);
  EXPECT_EQ(Hedra::Detail::valueAt(seen, 0), 8);
}

HEDRA_TEST(CoreScalars, AnUpdateReadsOverlappingColumnsBeforeItWrites) {
  MultiVector three(evenMap(5), 3);
  for (int j = 0; j < 3; ++j) three.getVectorNonConst(j)->putScalar(j + 1);
  Hedra::update(*three.subViewNonConst(Teuchos::Range1D(1, 2)), 10, *three.subView(Teuchos::Range1D(0, 1)), 1);
  EXPECT_TRUE(near(gathered(three, 1), Values(5, 12)) && near(gathered(three, 2), Values(5, 23)));
}

HEDRA_TEST(CoreScalars, MismatchedVectorsAreRefused) {
  Vector x(evenMap(8));
  const Vector y(evenMap(12));
  EXPECT_TRUE(refuses([&] { Hedra::dot(x, y); }, {"8 entries", "12 entries"}));
  EXPECT_TRUE(refuses([&] { Hedra::update(x, 1, MultiVector(x.getMap(), 2), 0); }, {"x has 2"}));
}

}  // namespace Support
