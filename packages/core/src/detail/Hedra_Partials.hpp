#pragma once
// Joins a pass's sums over threads and over teams, inside its kernel and in a fixed order.

#include "detail/Hedra_Pass.hpp"

namespace Hedra::Detail {

// The room for what teams leave in a reduction: their sums, and their counts of arrivals.
inline constexpr int partialValues = 1 << 20, partialCounters = 1 << 14;

template <class Pass>
inline constexpr int reductionScratchBytes = Pass::sums* gpuTeamSize* static_cast<int>(sizeof(typename Pass::Scalar));

// Joins the threads' sums in a fixed order. Thread 0 has the result.
template <class Pass, class Team>
KOKKOS_FUNCTION typename Pass::Totals acrossTeam([[maybe_unused]] const Team& team, typename Pass::Totals mine) {
  if constexpr (Team::size > 1) {
    constexpr int lanes = 8;
    auto* shared = static_cast<typename Pass::Scalar*>(team.scratch);
    team.barrier();
    for (int n = 0; n < Pass::sums; ++n) shared[n * Team::size + team.thread] = mine[n];
    team.barrier();
    if (team.thread < lanes * Pass::sums) {
      auto* lane = shared + team.thread / lanes * Team::size + team.thread % lanes;
      auto sum = lane[0];
      HEDRA_UNROLL
      for (int k = lanes; k < Team::size; k += lanes) sum = Pass::Join::join(sum, lane[k]);
      lane[0] = sum;
    }
    team.barrier();
    if (team.thread == 0) {
      for (int n = 0; n < Pass::sums; ++n) {
        mine[n] = shared[n * Team::size];
        HEDRA_UNROLL
        for (int k = 1; k < lanes; ++k) mine[n] = Pass::Join::join(mine[n], shared[n * Team::size + k]);
      }
    }
  }
  return mine;
}

// Where the teams of one reduction, which may span several launches, leave their sums.
template <class Scalar>
struct Partials {
  Scalar* values = nullptr;
  unsigned* arrived = nullptr;
  Scalar* forMpi = nullptr;  // on several ranks, where this rank's totals go instead of to finish()
  int first = 0;             // the slot of this launch's team 0
  int teams = 0;             // over all launches
  bool joinedLater = false;  // by a launch of its own

  // The most teams for each of some launches or reductions that share the room.
  static constexpr int mostTeams(int sums, int sharers) { return partialValues / 16 * 15 / sums / sharers; }

  // The room of one of several reductions that run side by side.
  KOKKOS_FUNCTION Partials part(int index, int parts) const {
    // NOLINTNEXTLINE(bugprone-implicit-widening-of-multiplication-result): the products are below the room's size.
    return {values + partialValues / parts * index, arrived + partialCounters / parts * index, forMpi, first, teams};
  }

  // Called by all threads of all teams. Of each run of teams, the one that arrives last joins the run's sums in a fixed
  // order, and takes the result on to the next level.
  template <class Team, class Pass>
  KOKKOS_FUNCTION void contribute([[maybe_unused]] const Team& team, [[maybe_unused]] const Pass& pass,
                                  [[maybe_unused]] typename Pass::Totals mine) const {
    if constexpr (Pass::sums > 0) {
      constexpr int fanIn = 2 * (maxSums / Pass::sums) * gpuTeamSize;
      bool& last = *static_cast<bool*>(team.scratch);
      Partials level = *this;
      HEDRA_ROLLED
      for (int slot = first + team.index;; slot /= fanIn) {
        mine = acrossTeam<Pass>(team, mine);
        if (level.teams == 1) break;
        level.template leave<Pass>(team, slot, mine);
        if (joinedLater) return;
        const int run = slot / fanIn, members = smaller(+fanIn, level.teams - run * fanIn);
        if (team.thread == 0) {
          last = team.arrive(level.arrived + run) == static_cast<unsigned>(members - 1);
          if (last) level.arrived[run] = 0;
        }
        team.barrier();
        if (!last) return;
        mine = level.template join<Pass>(team, run * fanIn, members);
        level.values += Pass::sums * level.teams;
        level.teams = divideUp(level.teams, fanIn);
        level.arrived += level.teams;
      }
      if (team.thread != 0) return;
      if (forMpi == nullptr) return pass.finish(mine);
      for (int n = 0; n < Pass::sums; ++n) forMpi[n] = mine[n];
    }
  }

  // Puts the sums that thread 0 has into a slot.
  template <class Pass, class Team>
  KOKKOS_FORCEINLINE_FUNCTION void leave(const Team& team, int slot, const typename Pass::Totals& sums) const {
    for (int n = 0; n < Pass::sums && team.thread == 0; ++n) values[n * teams + slot] = sums[n];
  }

  // Each thread's part of the sum of some slots. Where many teams read them all, after a barrier of the whole device,
  // they do not read as volatile and so share their L1 cache.
  template <class Pass, class Slot = volatile Scalar, class Team>
  KOKKOS_FORCEINLINE_FUNCTION typename Pass::Totals join(const Team& team, int begin, int count) const {
    constexpr int inFlight = maxSums / Pass::sums;
    const Slot* fresh = values + begin;
    auto all = Pass::nothing();
    HEDRA_ROLLED
    for (int slot = team.thread; slot < count; slot += inFlight * Team::size) {
      typename Pass::Totals held[inFlight];
      HEDRA_UNROLL
      for (int u = 0; u < inFlight; ++u) {
        held[u] = Pass::nothing();
        if (slot + u * Team::size >= count) continue;
        for (int n = 0; n < Pass::sums; ++n) held[u][n] = fresh[n * teams + slot + u * Team::size];
      }
      for (const auto& more : held) Pass::accumulate(all, more);
    }
    return all;
  }
};

}  // namespace Hedra::Detail
