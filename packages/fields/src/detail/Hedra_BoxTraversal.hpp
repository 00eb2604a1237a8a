#pragma once
// The traversals (see Hedra_Traversal.hpp) of a rank's cells, or of its faces of one direction. Most points read no
// ghost, and their code has no test for one.

#include "detail/Hedra_Geometry.hpp"
#include "detail/Hedra_Pointwise.hpp"

namespace Hedra::Detail {

template <int Dim, int Face, bool ReadsGhosts>
struct Box : TraversalBase {
  static constexpr int allAxes = ReadsGhosts ? (1 << Dim) - 1 : 0;

  Geometry geometry;
  Triple begin{}, end{};  // the points that read no ghost

  Box(const Geometry& where, const Reach& reach) : TraversalBase{}, geometry(where) {
    for (int axis = 0; axis < 3; ++axis) {
      begin[axis] = std::min(reach.below[axis], extent()[axis]);
      end[axis] = std::max(geometry.layout(ReadsGhosts ? atCell : Face).extent[axis] - reach.above[axis], begin[axis]);
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION Triple extent() const { return geometry.layout(Face).extent; }
  KOKKOS_FORCEINLINE_FUNCTION bool inside(int axis, int position) const {
    return position >= begin[axis] && position < end[axis];
  }

  template <int Checked, class Pass>
  KOKKOS_FORCEINLINE_FUNCTION void visit(Triple at, const Pass& pass, typename Pass::Totals& totals) const {
    const GridPoint<Dim, Face, Checked> point{&geometry, at};
    Pass::accumulate(totals, pass.store(point, pass.load(point)));
  }
};

// A piece is a line along x, or part of a long one.
template <int Dim, int Face, bool ReadsGhosts>
struct BoxOnCpu : Box<Dim, Face, ReadsGhosts> {
  using Base = Box<Dim, Face, ReadsGhosts>;
  static constexpr int longest = 4096;
  int parts = divideUp(this->extent()[0], +longest);

  BoxOnCpu(const Geometry& where, const Reach& reach) : Base(where, reach) {
    this->pieces = parts * this->extent()[1] * this->extent()[2];
  }

  template <class Team, class Pass>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(const Team&, Share share, const Pass& pass,
                                              typename Pass::Totals& totals) const {
    if (share.begin == share.end) return;
    const BoxOnCpu box = *this;  // a copy that no store can alias
    const Triple n = box.extent();
    int part = share.begin % parts, j = share.begin / parts % n[1], k = share.begin / parts / n[1];
    for (int piece = share.begin; piece < share.end; ++piece) {
      const Share span{part * longest, part * longest + smaller(+longest, n[0] - part * longest)};
      if (!ReadsGhosts || (box.inside(1, j) && box.inside(2, k))) {
        box.template alongLine<0>(span, j, k, pass, totals);
      } else {
        box.template alongLine<Base::allAxes & ~1>(span, j, k, pass, totals);
      }
      if (++part == box.parts) part = 0, ++j;
      if (j == n[1]) j = 0, ++k;
    }
  }

  // Only the points at the ends check along x.
  template <int Checked, class Pass>
  KOKKOS_FORCEINLINE_FUNCTION void alongLine(Share span, int j, int k, const Pass& pass,
                                             typename Pass::Totals& totals) const {
    const int from = smaller(larger(this->begin[0], span.begin), span.end);
    const int to = larger(smaller(this->end[0], span.end), from);
    const auto at = [&](int i) { return GridPoint<Dim, Face, Checked>{&this->geometry, {{i, j, k}}}; };
    runOnCpu(pass, from, to, at, totals);
    if constexpr (ReadsGhosts) {
      for (int i = span.begin; i < from; ++i) this->template visit<Checked | 1>({{i, j, k}}, pass, totals);
      for (int i = to; i < span.end; ++i) this->template visit<Checked | 1>({{i, j, k}}, pass, totals);
    }
  }
};

// The box is cut along its last axis into slabs of `march` planes, between two caps. A thread takes one point of each
// plane of a slab and loads for all before it stores, so that what they have in common is loaded once. The points that
// read ghosts have teams of their own, a point to a thread: first the caps', and the rim's of each slab after the slab.
template <int Dim, int Face, bool ReadsGhosts, int Reads>
struct BoxOnGpu : Box<Dim, Face, ReadsGhosts> {
  using Base = Box<Dim, Face, ReadsGhosts>;
  // The numbers are the fastest on an H100.
  static constexpr int last = Dim == 3 ? 2 : 1, march = Dim == 1 || Reads > 256 ? 1 : Reads > 128 ? 2 : 4;
  static constexpr int teamsPerMultiprocessor = Reads > 32 ? 4 : 8;
  static constexpr int width = Dim == 3 ? 32 : gpuTeamSize, height = gpuTeamSize / width;

  int lines, innerLines;  // along x in a plane, and those of them that are inside
  int rimPoints;          // in a plane
  int slabs, capPoints;
  int capPieces, inner, slabPieces;  // a slab's inner pieces come first

  BoxOnGpu(const Geometry& where, const Reach& reach) : Base(where, reach) {
    const Triple n = this->extent(), from = this->begin, to = this->end;
    lines = Dim == 3 ? n[1] : 1;
    innerLines = Dim == 3 ? to[1] - from[1] : 1;
    rimPoints = n[0] * lines - (to[0] - from[0]) * innerLines;
    slabs = (to[last] - from[last]) / march;
    capPoints = n[0] * lines * (n[last] - slabs * march);
    capPieces = divideUp(capPoints, gpuTeamSize);
    inner = divideUp(n[0] * divideUp(innerLines, +height), +width);
    slabPieces = inner + divideUp(rimPoints * march, gpuTeamSize);
    this->pieces = capPieces + slabs * slabPieces;
  }

  template <class Team, class Pass>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(const Team& team, Share share, const Pass& pass,
                                              typename Pass::Totals& totals) const {
    const unsigned thread = team.thread, nx = this->extent()[0];
    HEDRA_ROLLED
    for (int piece = share.begin; piece < share.end; ++piece) {
      Triple at{};
      if (piece < capPieces) {
        if (!inCap(piece * Team::size + thread, at)) continue;
      } else {
        const unsigned number = piece - capPieces, place = number % static_cast<unsigned>(slabPieces);
        at[last] = this->begin[last] + static_cast<int>(number / static_cast<unsigned>(slabPieces)) * march;
        if (static_cast<int>(place) < inner) {
          // A warp that reaches the end of its line goes on `height` lines further, so no lanes are idle.
          const unsigned along = place * width + thread % width, line = along / nx * height + thread / width;
          at[0] = static_cast<int>(along % nx);
          if (Dim == 3) at[1] = this->begin[1] + static_cast<int>(line);
          if (static_cast<int>(line) < innerLines && this->inside(0, at[0])) marchFrom(at, pass, totals);
          continue;
        }
        if (!inRim((place - inner) * Team::size + thread, at)) continue;
      }
      this->template visit<Base::allAxes>(at, pass, totals);
    }
  }

 private:
  // Position number `outer` among those along an axis that are before `begin` or from `end` on.
  KOKKOS_FORCEINLINE_FUNCTION static int beside(unsigned outer, int begin, int end) {
    return static_cast<int>(outer) + (static_cast<int>(outer) < begin ? 0 : end - begin);
  }

  KOKKOS_FORCEINLINE_FUNCTION bool inCap(unsigned point, Triple& at) const {
    const unsigned nx = this->extent()[0], ny = lines, line = point / nx;
    at[0] = static_cast<int>(point % nx);
    at[1] = static_cast<int>(line % ny);
    at[last] = beside(line / ny, this->begin[last], this->begin[last] + slabs * march);
    return point < static_cast<unsigned>(capPoints);
  }

  // In each plane the rim has whole lines first, and then the ends of the others.
  KOKKOS_FORCEINLINE_FUNCTION bool inRim(unsigned point, Triple& at) const {
    const unsigned nx = this->extent()[0], inLines = nx * (lines - innerLines), plane = point / rimPoints;
    const bool whole = point % rimPoints < inLines;
    const unsigned place = point % rimPoints - (whole ? 0 : inLines);
    const unsigned each = whole ? nx : nx - (this->end[0] - this->begin[0]);
    at[0] = whole ? static_cast<int>(place % each) : beside(place % each, this->begin[0], this->end[0]);
    if (Dim == 3)
      at[1] =
          whole ? beside(place / each, this->begin[1], this->end[1]) : this->begin[1] + static_cast<int>(place / each);
    at[last] += static_cast<int>(plane);
    return plane < march;
  }

  template <class Pass>
  KOKKOS_FORCEINLINE_FUNCTION void marchFrom(Triple at, const Pass& pass, typename Pass::Totals& totals) const {
    const auto point = [&](int u) { return GridPoint<Dim, Face, 0>{&this->geometry, at + Triple::along(last, u)}; };
    decltype(pass.load(point(0))) loaded[march];
    HEDRA_UNROLL
    for (int u = 0; u < march; ++u) loaded[u] = pass.load(point(u));
    HEDRA_UNROLL
    for (int u = 0; u < march; ++u) Pass::accumulate(totals, pass.store(point(u), loaded[u]));
  }
};

// Collective over comm if the pass has sums and comm is not null.
template <int Dim, int Face, bool ReadsGhosts, int Reads, class Node, class Pass>
void runOnBox(const char* label, const typename Node::execution_space& exec, const Comm* comm, const Geometry& geometry,
              const Reach& reach, const Pass& pass) {
  using Traversal = std::conditional_t<isGpu<typename Node::execution_space>, BoxOnGpu<Dim, Face, ReadsGhosts, Reads>,
                                       BoxOnCpu<Dim, Face, ReadsGhosts>>;
  runPass<Node>(label, exec, comm, Traversal(geometry, reach), pass);
}

}  // namespace Hedra::Detail
