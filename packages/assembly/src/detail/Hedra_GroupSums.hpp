#pragma once
// Sums terms by group, each group in the order of its terms. Group k has the terms starts[k], ..., starts[k + 1] - 1.
// `Terms` has term(s), initial(k) for what a group's sum starts from, and store(k, sum).

#include "detail/Hedra_Pointwise.hpp"

namespace Hedra::Detail {

// A GPU team first fetches the terms of its groups into scratch memory, a window at a time, with all threads busy
// however the terms are spread over groups.
template <class Scalar, class Index, class Terms, int PerThread>
struct GroupSums : TeamBody {
  static constexpr int inFlight = 10, window = inFlight * gpuTeamSize;
  const Index* starts;
  int groups, chunk;
  Pieces pieces;
  Terms terms;

  template <class Team>
  KOKKOS_FUNCTION void operator()(const Team& team) const {
    if constexpr (Team::size == 1) {
      const Share share = pieces.of(team.index);
      for (int k = share.begin * chunk; k < (share.end < pieces.count ? share.end * chunk : groups); ++k) {
        Scalar sum = terms.initial(k);
        for (Index s = starts[k]; s < starts[k + 1]; ++s) sum += terms.term(s);
        terms.store(k, sum);
      }
    } else {
      const int first = team.index * chunk, count = smaller(chunk, groups - first);
      const Index past = starts[first + count];
      Index begin[PerThread], end[PerThread];
      Scalar sums[PerThread];
      HEDRA_UNROLL
      for (int u = 0; u < PerThread; ++u) {
        const int k = first + smaller(team.thread + u * Team::size, count - 1);
        begin[u] = starts[k];
        end[u] = starts[k + 1];
        sums[u] = terms.initial(k);
      }
      auto* fetched = static_cast<Scalar*>(team.scratch);
      for (Index from = starts[first]; from < past;) {
        const Index to = from + smaller<Index>(+window, past - from);
        team.barrier();
        fetch(team, from, static_cast<int>(to - from), fetched);
        team.barrier();
        HEDRA_UNROLL
        for (int u = 0; u < PerThread; ++u) {
          for (Index s = larger(begin[u], from); s < smaller(end[u], to); ++s) sums[u] += fetched[s - from];
        }
        from = to;
      }
      HEDRA_UNROLL
      for (int u = 0; u < PerThread; ++u) {
        if (team.thread + u * Team::size < count) terms.store(first + team.thread + u * Team::size, sums[u]);
      }
    }
  }

  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION void fetch(const Team& team, Index from, int length, Scalar* fetched) const {
    Scalar held[inFlight];
    HEDRA_UNROLL
    for (int u = 0; u < inFlight; ++u) held[u] = terms.term(from + smaller(team.thread + u * Team::size, length - 1));
    HEDRA_UNROLL
    for (int u = 0; u < inFlight; ++u) fetched[team.thread + u * Team::size] = held[u];
  }
};

// A GPU thread sums PerThread groups: several suit groups of very few terms. A team takes two windows of terms at most,
// on average, so that the teams which run at once read from a region that the cache can hold.
template <class Scalar, int PerThread, class Exec, class Index, class Terms>
void sumGroups(const char* label, const Exec& exec, const Index* starts, int groups, std::size_t termCount,
               const Terms& terms) {
  using Body = GroupSums<Scalar, Index, Terms, PerThread>;
  constexpr int scratch = Body::window * sizeof(Scalar);
  const std::size_t fitting = std::size_t{2} * Body::window * groups / (termCount + 1);
  const auto chunk = static_cast<int>(std::clamp(fitting, std::size_t{1}, std::size_t{PerThread} * gpuTeamSize));
  const Pieces pieces(exec, divideUp(groups, chunk));
  launchTeams(label, exec, pieces.teams(), scratch, Body{{}, starts, groups, chunk, pieces, terms});
}

}  // namespace Hedra::Detail
