#pragma once
// Runs a pass (see Hedra_Reduction.hpp) over the points 0, 1, ..., length - 1.

#include "detail/Hedra_Reduction.hpp"

namespace Hedra::Detail {

// Visits at(begin), ..., at(end - 1) on one CPU thread, in a form that compilers vectorise.
template <class Pass, class At>
KOKKOS_FORCEINLINE_FUNCTION void runOnCpu(const Pass& pass, int begin, int end, const At& at,
                                          [[maybe_unused]] typename Pass::Totals& totals) {
  if constexpr (Pass::sums == 0) {
    HEDRA_INDEPENDENT_ITERATIONS
    for (int i = begin; i < end; ++i) pass.store(at(i), pass.load(at(i)));
  } else {
    // A compiler may not reorder a sum, so each vector lane has its own.
    constexpr int lanes = Pass::sums > 4 ? 2 : 8;
    using Join = typename Pass::Join;
    typename Pass::Scalar sums[Pass::sums][lanes];
    for (auto& sum : sums) {
      for (auto& lane : sum) lane = Join::template identity<typename Pass::Scalar>();
    }
    const int whole = begin + (end - begin) / lanes * lanes;
    for (int i = begin; i < whole; i += lanes) {
      decltype(pass.load(at(i))) loaded[lanes];
      for (int l = 0; l < lanes; ++l) loaded[l] = pass.load(at(i + l));
      for (int l = 0; l < lanes; ++l) {
        const auto more = pass.store(at(i + l), loaded[l]);
        for (int n = 0; n < Pass::sums; ++n) sums[n][l] = Join::join(sums[n][l], more[n]);
      }
    }
    for (int n = 0; n < Pass::sums; ++n) {
      for (int l = 0; l < lanes; ++l) totals[n] = Join::join(totals[n], sums[n][l]);
    }
    for (int i = whole; i < end; ++i) Pass::accumulate(totals, pass.store(at(i), pass.load(at(i))));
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

template <class Pass>
struct Pointwise : TeamBody {
  static constexpr int inFlight = pointsInFlight<Pass>;
  static constexpr int chunk = inFlight * gpuTeamSize;
  Pass pass;
  int length;
  Partials<typename Pass::Scalar> partials;

  template <class Team>
  KOKKOS_FUNCTION void operator()(const Team& team) const {
    Pass mine = pass;
    if (!mine.begin()) return;
    auto totals = Pass::nothing();
    if constexpr (Team::size == 1) {
      const Share share(team, length);
      runOnCpu(mine, share.begin, share.end, Itself{}, totals);
    } else {
      // Sweeps run forwards and this runs backwards, so that each starts on what the other left in the cache.
      for (int c = divideUp(length, chunk) - 1 - team.index; c >= 0; c -= team.count) {
        const int first = c * chunk + team.thread;
        decltype(mine.load(0)) loaded[inFlight];
        HEDRA_UNROLL
        for (int u = 0; u < inFlight; ++u) {
          if (u * Team::size < length - first) loaded[u] = mine.load(first + u * Team::size);
        }
        HEDRA_UNROLL
        for (int u = 0; u < inFlight; ++u) {
          if (u * Team::size < length - first) Pass::accumulate(totals, mine.store(first + u * Team::size, loaded[u]));
        }
      }
    }
    partials.contribute(team, mine, totals);
  }
};

// One team for each piece of work, or only the resident ones on a CPU. Where a reduction follows, each team costs a
// sum, so a team takes several pieces. More waves of teams than one even out how long the teams take.
template <class Body, class Pass, class Exec>
int teamsFor(const Exec& exec, int pieces, int scratchBytes) {
  if (Pass::sums == 0 && isGpu<Exec>) return pieces;
  constexpr int piecesEach = 4;
  const int resident = residentTeams<Body>(exec, scratchBytes);
  const int mostWaves = isGpu<Exec> ? std::min(+Body::mostWaves, maxResidentTeams / resident) : 1;
  return std::clamp(pieces, Pass::sums > 0 ? 1 : 0,
                    std::clamp(pieces / resident / piecesEach, 1, mostWaves) * resident);
}

// Launches the pass; the caller ends the reduction.
template <class Node, class Pass>
void launchPointwise(const char* label, const typename Node::execution_space& exec, int length, const Pass& pass,
                     const Reduction<Pass, Node>& reduction) {
  using Body = Pointwise<Pass>;
  const int teams = teamsFor<Body, Pass>(exec, divideUp(length, Body::chunk), reductionScratchBytes<Pass>);
  launchTeams(label, exec, teams, reductionScratchBytes<Pass>, Body{{}, pass, length, reduction.partials(teams)});
}

// Collective over comm if the pass has sums and comm is not null.
template <class Node, class Pass>
void runPointwise(const char* label, const typename Node::execution_space& exec, const Comm* comm, int length,
                  const Pass& pass) {
  Reduction<Pass, Node> reduction(comm);
  launchPointwise(label, exec, length, pass, reduction);
  reduction.complete(exec, pass);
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
