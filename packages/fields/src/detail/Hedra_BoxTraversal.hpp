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

// A piece is a patch of a plane. It is visited in runs along which no read changes between a ghost and an owned point,
// so that compilers decide that once for each run: along x where they can be, and along y at the ends of the lines.
template <int Dim, int Face, bool ReadsGhosts>
struct BoxOnCpu : Box<Dim, Face, ReadsGhosts> {
  using Base = Box<Dim, Face, ReadsGhosts>;
  static constexpr int patchPoints = 4096;
  int width = std::clamp(this->extent()[0], 1, +patchPoints), height = patchPoints / width;
  int across = divideUp(this->extent()[0], width), along = divideUp(this->extent()[1], height);

  BoxOnCpu(const Geometry& where, const Reach& reach) : Base(where, reach) {
    this->pieces = across * along * this->extent()[2];
  }

  template <class Team, class Pass>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(const Team&, Share share, const Pass& pass,
                                              typename Pass::Totals& totals) const {
    for (int piece = share.begin; piece < share.end; ++piece) {
      visitPatch(span(0, piece % across, width), span(1, piece / across % along, height), piece / across / along, pass,
                 totals);
    }
  }

 private:
  struct Span {
    int begin, from, to, end;  // from and to enclose the positions that are inside

    KOKKOS_FORCEINLINE_FUNCTION int firstOutside() const { return begin == from ? to : begin; }
    KOKKOS_FORCEINLINE_FUNCTION int nextOutside(int position) const { return position + 1 == from ? to : position + 1; }
  };
  KOKKOS_FORCEINLINE_FUNCTION Span span(int axis, int number, int length) const {
    const int first = number * length, past = first + smaller(length, this->extent()[axis] - first);
    const int from = smaller(larger(this->begin[axis], first), past);
    return {first, from, larger(smaller(this->end[axis], past), from), past};
  }

  template <int Checked>
  struct Line {
    const Geometry* geometry;
    int j, k;

    KOKKOS_FORCEINLINE_FUNCTION GridPoint<Dim, Face, Checked> operator()(int i) const {
      return {geometry, {{i, j, k}}};
    }
  };

  // Inlined, the loops of all kinds of run would compete for registers. No store can alias the copies or the pass.
  template <int Checked, class Pass>
  [[gnu::noinline]] KOKKOS_FUNCTION void visitLines(Span x, int from, int to, int k, const Pass& __restrict pass,
                                                    typename Pass::Totals& totals) const {
    const Geometry mine = this->geometry;
    for (int j = from; j < to; ++j) runOnCpu(pass, x.from, x.to, Line<Checked>{&mine, j, k}, totals);
  }

  template <class Pass>
  [[gnu::noinline]] KOKKOS_FUNCTION void visitEnds(Span x, Span y, int k, const Pass& __restrict pass,
                                                   typename Pass::Totals& totals) const {
    const BoxOnCpu mine = *this;
    for (int i = x.firstOutside(); i < x.end; i = x.nextOutside(i)) {
      for (int j = y.from; j < y.to; ++j) mine.template visit<Base::allAxes & ~2>({{i, j, k}}, pass, totals);
      for (int j = y.firstOutside(); j < y.end; j = y.nextOutside(j))
        mine.template visit<Base::allAxes>({{i, j, k}}, pass, totals);
    }
  }

  template <class Pass>
  KOKKOS_FORCEINLINE_FUNCTION void visitPatch(Span x, Span y, int k, const Pass& pass,
                                              typename Pass::Totals& totals) const {
    const Span lines = !ReadsGhosts || this->inside(2, k) ? y : Span{y.begin, y.end, y.end, y.end};
    if constexpr (ReadsGhosts) visitLines<Base::allAxes & ~1>(x, lines.begin, lines.from, k, pass, totals);
    visitLines<0>(x, lines.from, lines.to, k, pass, totals);
    if constexpr (ReadsGhosts) {
      visitLines<Base::allAxes & ~1>(x, lines.to, lines.end, k, pass, totals);
      visitEnds(x, y, k, pass, totals);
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
  static constexpr int teamsPerMultiprocessor = Reads > 32 ? 4 : 8, piecesEach = 1;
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
  // Position number `outer` among those along an axis that are before `from` or from `to` on.
  KOKKOS_FORCEINLINE_FUNCTION static int beside(unsigned outer, int from, int to) {
    return static_cast<int>(outer) + (static_cast<int>(outer) < from ? 0 : to - from);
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
