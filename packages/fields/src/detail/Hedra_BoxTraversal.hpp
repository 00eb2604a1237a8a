#pragma once
// Runs a pass (see Hedra_Reduction.hpp) over a rank's cells, or over its faces of one direction.

#include "detail/Hedra_Geometry.hpp"
#include "detail/Hedra_Pointwise.hpp"

namespace Hedra::Detail {

template <int Dim, int Face, bool ReadsGhosts, int Reads, class Pass>
struct BoxTraversal : TeamBody {
  // A GPU thread takes a few points along the last axis and loads for all before it stores, so that what they have in
  // common is loaded once. The numbers are the fastest on an H100; a wide stencil has no registers for a second point.
  static constexpr bool wide = Reads > 32;
  static constexpr int last = Dim - 1, march = Dim == 1 || wide ? 1 : Pass::sums > 0 ? 2 : 3;
  static constexpr int width = Dim == 3 ? 32 : gpuTeamSize, height = gpuTeamSize / width;
  static constexpr int teamsPerMultiprocessor = wide ? 8 : Pass::sums > 0 ? 9 : 10, mostWaves = 16;
  static constexpr int allAxes = ReadsGhosts ? (1 << Dim) - 1 : 0;

  Geometry geometry;
  Triple begin, end;  // the points that read no ghost
  Pass pass;
  Partials<typename Pass::Scalar> partials;

  KOKKOS_FUNCTION Triple tiles() const {
    const Triple n = geometry.layout(Face).extent;
    return {{divideUp(n[0], width), divideUp(n[1], Dim == 3 ? height : march), divideUp(n[2], march)}};
  }

  template <class Team>
  KOKKOS_FUNCTION void operator()(const Team& team) const {
    Pass mine = pass;
    if (!mine.begin()) return;
    auto totals = Pass::nothing();
    if constexpr (Team::size == 1) {
      onCpu(team, mine, totals);
    } else {
      const Triple count = tiles();

      for (int t = team.index; t < count[0] * count[1] * count[2]; t += team.count) {
        const int row = t / count[0], y = row % count[1];
        onGpu({{t % count[0] * width + team.thread % width, Dim == 3 ? y * height + team.thread / width : y * march,
                row / count[1] * march}},
              mine, totals);
      }
    }
    partials.contribute(team, mine, totals);
  }

 private:
  using Totals = typename Pass::Totals;
  template <int Checked>
  using Point = GridPoint<Dim, Face, Checked>;

  template <int Checked = allAxes>
  KOKKOS_FORCEINLINE_FUNCTION void visit(const Geometry& where, Triple at, const Pass& mine, Totals& totals) const {
    const Point<Checked> point{&where, at};
    Pass::accumulate(totals, mine.store(point, mine.load(point)));
  }

  template <int Checked>
  KOKKOS_FORCEINLINE_FUNCTION void marchFrom(Triple at, const Pass& mine, Totals& totals) const {
    const auto point = [&](int u) { return Point<Checked>{&geometry, at + Triple::along(last, u)}; };
    decltype(mine.load(point(0))) loaded[march];
    HEDRA_UNROLL
    for (int u = 0; u < march; ++u) loaded[u] = mine.load(point(u));
    HEDRA_UNROLL
    for (int u = 0; u < march; ++u) Pass::accumulate(totals, mine.store(point(u), loaded[u]));
  }

  // A warp at an x side checks along x, which costs a select for each read but keeps it together; only those along y
  // and z need the slow path.
  KOKKOS_FORCEINLINE_FUNCTION void onGpu(Triple at, const Pass& mine, Totals& totals) const {
    const Triple n = geometry.layout(Face).extent;
    if (at[0] >= n[0] || at[1] >= n[1]) return;
    if (Dim > 1 && (Dim == 2 || (at[1] >= begin[1] && at[1] < end[1])) && at[last] >= begin[last] &&
        at[last] + march <= end[last]) {
      const int warp = at[0] / 32 * 32;
      if (ReadsGhosts && warp >= begin[0] && warp + 32 <= end[0]) return marchFrom<0>(at, mine, totals);
      marchFrom<allAxes & 1>(at, mine, totals);
    } else {
      HEDRA_ROLLED
      for (int u = 0; u < smaller(+march, n[last] - at[last]); ++u)
        visit(geometry, at + Triple::along(last, u), mine, totals);
    }
  }

  template <class Team>
  KOKKOS_FUNCTION void onCpu(const Team& team, const Pass& mine, Totals& totals) const {
    const Geometry where = geometry;  // a copy that no store can alias
    const Triple n = where.layout(Face).extent;
    const Share lines = Dim == 1 ? Share(HostTeam{0, 1, nullptr}, 1) : Share(team, n[1] * n[2]);
    const Share span = Dim == 1 ? Share(team, n[0]) : Share(HostTeam{0, 1, nullptr}, n[0]);
    const int from = smaller(larger(begin[0], span.begin), span.end), to = larger(smaller(end[0], span.end), from);
    int j = lines.begin % larger(n[1], 1), k = lines.begin / larger(n[1], 1);
    for (int line = lines.begin; line < lines.end; ++line) {
      if (!ReadsGhosts || (j >= begin[1] && j < end[1] && k >= begin[2] && k < end[2])) {
        alongLine<0>(where, span, from, to, j, k, mine, totals);
      } else {
        alongLine<allAxes & ~1>(where, span, from, to, j, k, mine, totals);
      }
      if (++j == n[1]) j = 0, ++k;
    }
  }

  // Only the points outside [from, to) check along x.
  template <int Checked>
  KOKKOS_FORCEINLINE_FUNCTION void alongLine(const Geometry& where, Share span, int from, int to, int j, int k,
                                             const Pass& mine, Totals& totals) const {
    for (int i = span.begin; i < from; ++i) visit<Checked | (allAxes & 1)>(where, {{i, j, k}}, mine, totals);
    runOnCpu(
        mine, from, to,
        [&](int i) {
          return Point<Checked>{&where, {{i, j, k}}};
        },
        totals);
    for (int i = to; i < span.end; ++i) visit<Checked | (allAxes & 1)>(where, {{i, j, k}}, mine, totals);
  }
};

// Collective over comm if the pass has sums and comm is not null.
template <int Dim, int Face, bool ReadsGhosts, int Reads, class Node, class Pass>
void runOnBox(const char* label, const typename Node::execution_space& exec, const Comm* comm, const Geometry& geometry,
              const Reach& reach, const Pass& pass) {
  using Body = BoxTraversal<Dim, Face, ReadsGhosts, Reads, Pass>;
  Body body{{}, geometry, reach.below, geometry.layout(ReadsGhosts ? atCell : Face).extent, pass, {}};
  for (int axis = 0; axis < 3; ++axis) body.end[axis] -= reach.above[axis];
  const Triple tiles = body.tiles();
  const int teams = teamsFor<Body, Pass>(exec, tiles[0] * tiles[1] * tiles[2], reductionScratchBytes<Pass>);
  Reduction<Pass, Node> reduction(comm);
  body.partials = reduction.partials(teams);
  launchTeams(label, exec, teams, reductionScratchBytes<Pass>, body);
  reduction.complete(exec, pass);
}

}  // namespace Hedra::Detail
