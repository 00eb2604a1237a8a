#pragma once
// Runs a pass (see Hedra_Pass.hpp) over the points 0, 1, ..., length - 1.

#include "detail/Hedra_Traversal.hpp"

namespace Hedra::Detail {

// Visits at(begin), ..., at(end - 1) on one CPU thread, in a form that compilers vectorise.
template <class Pass, class At>
KOKKOS_FORCEINLINE_FUNCTION void runOnCpu(const Pass& pass, int begin, int end, const At& at,
                                          [[maybe_unused]] typename Pass::Totals& totals) {
  if constexpr (Pass::sums == 0) {
    HEDRA_INDEPENDENT_ITERATIONS
    for (int i = begin; i < end; ++i) pass.store(at(i), pass.load(at(i)));
  } else {
    // A compiler may not reorder a sum. So the terms of a block are first written down, and then summed in lanes.
    constexpr int lanes = 8, block = 128;
    using Join = typename Pass::Join;
    using Scalar = typename Pass::Scalar;
    Scalar terms[Pass::sums][block + lanes];
    for (int first = begin, count = 0; first < end; first += count) {
      count = smaller(+block, end - first);
      HEDRA_INDEPENDENT_ITERATIONS
      for (int i = 0; i < count; ++i) {
        const auto more = pass.store(at(first + i), pass.load(at(first + i)));
        for (int n = 0; n < Pass::sums; ++n) terms[n][i] = more[n];
      }
      for (int n = 0; n < Pass::sums; ++n) {
        Scalar sums[lanes];
        for (int l = 0; l < lanes; ++l) sums[l] = terms[n][count + l] = Join::template identity<Scalar>();
        for (int i = 0; i < count; i += lanes) {
          for (int l = 0; l < lanes; ++l) sums[l] = Join::join(sums[l], terms[n][i + l]);
        }
        for (int l = 0; l < lanes / 2; ++l) sums[l] = Join::join(sums[l], sums[l + lanes / 2]);
        totals[n] = Join::join(totals[n], Join::join(Join::join(sums[0], sums[2]), Join::join(sums[1], sums[3])));
      }
    }
  }
}

struct Itself {
  KOKKOS_FORCEINLINE_FUNCTION int operator()(int i) const { return i; }
};

// How many points a GPU thread loads before it stores. A pass whose loads are many says fewer.
template <class Pass, class = void>
inline constexpr int pointsInFlight = 4;
template <class Pass>
inline constexpr int pointsInFlight<Pass, std::void_t<decltype(Pass::inFlight)>> = Pass::inFlight;

template <int InFlight>
struct Pointwise : TraversalBase {
  static constexpr int chunk = InFlight * gpuTeamSize, piecesEach = 8 / InFlight;
  int length;

  explicit Pointwise(int points) : TraversalBase{{}, divideUp(points, +chunk)}, length(points) {}

  template <class Team, class Pass>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(const Team& team, Share share, const Pass& pass,
                                              typename Pass::Totals& totals) const {
    if constexpr (Team::size == 1) {
      runOnCpu(pass, share.begin * chunk, share.end < pieces ? share.end * chunk : length, Itself{}, totals);
    } else {
      // Sweeps run forwards and this runs backwards, so that each starts on what the other left in the cache.
      HEDRA_ROLLED
      for (int piece = share.begin; piece < share.end; ++piece) {
        const int first = (pieces - 1 - piece) * chunk + team.thread;
        decltype(pass.load(0)) loaded[InFlight];
        HEDRA_UNROLL
        for (int u = 0; u < InFlight; ++u) {
          if (u * Team::size < length - first) loaded[u] = pass.load(first + u * Team::size);
        }
        HEDRA_UNROLL
        for (int u = 0; u < InFlight; ++u) {
          if (u * Team::size < length - first) Pass::accumulate(totals, pass.store(first + u * Team::size, loaded[u]));
        }
      }
    }
  }
};

template <class Pass>
Pointwise<pointsInFlight<Pass>> pointsOf(const Pass&, int length) {
  return Pointwise<pointsInFlight<Pass>>(length);
}

// Collective over comm if the pass has sums and comm is not null.
template <class Node, class Pass>
void runPointwise(const char* label, const typename Node::execution_space& exec, const Comm* comm, int length,
                  const Pass& pass) {
  runPass<Node>(label, exec, comm, pointsOf(pass, length), pass);
}

template <class Work>
struct EachPoint : PassBase<double, 0> {
  static constexpr int inFlight = 1;
  Work work;

  KOKKOS_FORCEINLINE_FUNCTION bool load(int) const { return true; }
  KOKKOS_FORCEINLINE_FUNCTION Totals store(int i, bool) const {
    work(i);
    return {};
  }
};

// Calls work(i) for independent points. It launches faster than Kokkos::parallel_for, and never waits.
template <class Node, class Work>
void forEach(const char* label, const typename Node::execution_space& exec, int length, const Work& work) {
  runPointwise<Node>(label, exec, nullptr, length, EachPoint<Work>{{}, work});
}

}  // namespace Hedra::Detail
