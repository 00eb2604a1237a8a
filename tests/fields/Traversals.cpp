// The index arithmetic of box traversals. A GPU's is run on the host too, one thread after another.
#include "detail/Hedra_BoxTraversal.hpp"
#include "support/Testing.hpp"

namespace Support {

using Hedra::Detail::Triple;

struct CountVisits : Hedra::Detail::PassBase<double, 0> {
  Triple extent;
  Hedra::Detail::Reach reach;
  int *visits, *unchecked;

  template <class Point>
  KOKKOS_FUNCTION bool load(const Point&) const {
    return true;
  }
  template <int Dim, int Face, int Checked>
  KOKKOS_FUNCTION Totals store(const Hedra::Detail::GridPoint<Dim, Face, Checked>& point, bool) const {
    for (int axis = 0; axis < 3; ++axis) {
      const bool readsGhosts = point.at[axis] < reach.below[axis] || point.at[axis] + reach.above[axis] >= extent[axis];
      if (point.at[axis] < 0 || point.at[axis] >= extent[axis] || (readsGhosts && (Checked >> axis & 1) == 0)) {
        ++*unchecked;
        return {};
      }
    }
    ++visits[point.at[0] + extent[0] * (point.at[1] + extent[1] * point.at[2])];
    return {};
  }
};

template <int Size>
struct OneThreadOf {
  static constexpr int size = Size;
  int thread;
};

template <int Dim, class Traversal, int TeamSize>
void expectEachPointOnce(unsigned seed) {
  std::mt19937 random(seed);
  Hedra::Detail::Geometry geometry{};
  Hedra::Detail::Reach reach;
  Triple& n = geometry.layouts[0].extent;
  for (int axis = 0; axis < 3; ++axis) {
    const unsigned most = Dim == 1 ? 10000 : axis == 0 && seed % 2 == 0 ? 150 : 14;
    n[axis] = axis < Dim ? 1 + static_cast<int>(random() % most) : 1;
    if (axis < Dim)
      reach.below[axis] = static_cast<int>(random() % 3), reach.above[axis] = static_cast<int>(random() % 3);
  }
  std::vector<int> visits(static_cast<std::size_t>(n[0]) * n[1] * n[2]);
  int unchecked = 0;
  const CountVisits pass{{}, n, reach, visits.data(), &unchecked};
  const Traversal traversal(geometry, reach);
  auto totals = CountVisits::nothing();
  for (int first = 0; first < traversal.pieces; first += 3) {
    for (int thread = 0; thread < TeamSize; ++thread)
      traversal(OneThreadOf<TeamSize>{thread}, {first, std::min(first + 3, traversal.pieces)}, pass, totals);
  }
  EXPECT_EQ(unchecked, 0) << Dim << " dimensions, seed " << seed;
  EXPECT_EQ(std::count(visits.begin(), visits.end(), 1), n[0] * n[1] * n[2]) << Dim << " dimensions, seed " << seed;
}

template <int Dim>
void expectEachPointOnce(unsigned seed) {
  using namespace Hedra::Detail;
  expectEachPointOnce<Dim, BoxOnGpu<Dim, atCell, true, 7>, gpuTeamSize>(seed);
  expectEachPointOnce<Dim, BoxOnCpu<Dim, atCell, true>, 1>(seed);
}

HEDRA_TEST(FieldsTraversal, EachPointIsVisitedOnceAndChecksWhereItReadsGhosts) {
  for (unsigned seed = 0; seed < 200; ++seed) {
    expectEachPointOnce<1>(seed);
    expectEachPointOnce<2>(seed);
    expectEachPointOnce<3>(seed);
  }
}

}  // namespace Support
