#pragma once
// The one shape of Hedra's hot kernels: a body that is called with a team.
//
// A team has `size` threads (128 on a GPU, one on a CPU), knows its `index` and the calling `thread`, and has `scratch`
// memory and a barrier(). Lanes are a run of at least 32 threads, or the whole team, that call syncLanes() and
// anyLane(condition) together. arrive(counter) counts the team in, after its earlier writes and before its later reads.
// GPU teams also stage an array: beginStaging(from, length) starts a coalesced copy into scratch memory, which needs
// stagingSlack spare bytes, and endStaging() completes it for all threads. A second array is staged from a later byte
// on, which is a multiple of stagingSlack.

#include <algorithm>
#include <climits>

#include "detail/Hedra_CudaTeams.hpp"
#include "detail/Hedra_Versions.hpp"

namespace Hedra::Detail {

inline constexpr int maxScratchBytes = 32 * 1024;
inline constexpr int stagingSlack = gpuCacheLine;

// Bodies derive from this, and may ask for more resident teams, which caps their registers.
struct TeamBody {
  static constexpr int teamsPerMultiprocessor = 1;
};

struct FencedArrival {
  KOKKOS_FUNCTION static unsigned arrive(unsigned* counter) {
    Kokkos::memory_fence();
    const unsigned earlier = Kokkos::atomic_fetch_add(counter, 1U);
    Kokkos::memory_fence();
    return earlier;
  }
};

// A thread that works alone, as every team on a CPU does.
struct SoloTeam : FencedArrival {
  static constexpr int size = 1;
  static constexpr int thread = 0;
  int index;
  void* scratch;

  KOKKOS_FUNCTION void barrier() const {}
  KOKKOS_FUNCTION void syncLanes() const {}
  KOKKOS_FUNCTION static bool anyLane(bool condition) { return condition; }
};

template <class Member>
struct KokkosTeam : FencedArrival {
  static constexpr int size = gpuTeamSize;
  int index, thread;
  void* scratch;
  const Member& member;

  KOKKOS_FORCEINLINE_FUNCTION void barrier() const { member.team_barrier(); }
  KOKKOS_FORCEINLINE_FUNCTION void syncLanes() const { barrier(); }
  KOKKOS_FORCEINLINE_FUNCTION bool anyLane(bool condition) const {
    int any = condition ? 1 : 0;
    member.team_reduce(Kokkos::Max<int>(any));
    return any != 0;
  }

  template <class T>
  KOKKOS_FORCEINLINE_FUNCTION T* beginStaging(const T* from, int length, int atByte = 0) const {
    constexpr int inFlight = 7;
    T* to = static_cast<T*>(scratch) + atByte / sizeof(T);
    for (int first = thread; first < length; first += inFlight * size) {
      T held[inFlight];
      HEDRA_UNROLL
      for (int u = 0; u < inFlight; ++u) held[u] = first + u * size < length ? from[first + u * size] : T();
      HEDRA_UNROLL
      for (int u = 0; u < inFlight; ++u) {
        if (first + u * size < length) to[first + u * size] = held[u];
      }
    }
    return to;
  }
  KOKKOS_FORCEINLINE_FUNCTION void endStaging() const { barrier(); }
};

template <class Body>
struct RunKokkosTeam {
  Body body;
  int scratchBytes;

  template <class Member>
  KOKKOS_FUNCTION void operator()(const Member& member) const {
    body(KokkosTeam<Member>{
        {}, member.league_rank(), member.team_rank(), member.team_scratch(0).get_shmem(scratchBytes), member});
  }
};

template <class Body>
struct RunHostTeam {
  const Body& body;

  KOKKOS_FUNCTION void operator()(int index) const {
    alignas(64) unsigned char scratch[maxScratchBytes];
    body(SoloTeam{{}, index, scratch});
  }
};

template <class Exec, class Body>
void launchTeams(const char* label, const Exec& exec, int teams, [[maybe_unused]] int scratchBytes, const Body& body) {
  if (teams == 0) return;
  if constexpr (usesCudaDirectly<Exec>) {
    CudaLauncher<Exec>::launch(label, exec, teams, scratchBytes, body);
  } else if constexpr (isGpu<Exec>) {
    // Without the hint, Kokkos sends a body above 512 bytes through constant memory and waits on an event.
    using Policy = Kokkos::TeamPolicy<Exec, Kokkos::LaunchBounds<gpuTeamSize, Body::teamsPerMultiprocessor>,
                                      Kokkos::Experimental::WorkItemProperty::HintLightWeight_t>;
    Kokkos::parallel_for(label,
                         Policy(exec, teams, gpuTeamSize).set_scratch_size(0, Kokkos::PerTeam(scratchBytes + 16)),
                         RunKokkosTeam<Body>{body, scratchBytes});
  } else {
    Kokkos::parallel_for(label, Kokkos::RangePolicy<Exec, Kokkos::IndexType<int>>(exec, 0, teams),
                         RunHostTeam<Body>{body});
  }
}

template <class T>
KOKKOS_FUNCTION constexpr T smaller(T a, T b) {
  return b < a ? b : a;
}
template <class T>
KOKKOS_FUNCTION constexpr T larger(T a, T b) {
  return a < b ? b : a;
}
template <class T, class U>
KOKKOS_FUNCTION constexpr T divideUp(T a, U b) {
  return a / b + (a % b != 0 ? 1 : 0);
}

struct Share {
  int begin, end;
};

// Pieces of work, dealt to teams in runs.
struct Pieces {
  // A CPU thread gets one run. A GPU team gets up to `mostEach` pieces where that leaves enough teams to fill the
  // device, and more only if the teams would be too many.
  template <class Exec>
  Pieces(const Exec& exec, int pieces, int mostEach = 1, int mostTeams = INT_MAX) : count(pieces) {
    constexpr int enoughTeams = 1024;
    const int wanted = isGpu<Exec> ? std::min(pieces / enoughTeams, mostEach) : divideUp(pieces, exec.concurrency());
    each = std::max({1, wanted, divideUp(pieces, mostTeams)});
  }

  KOKKOS_FUNCTION int teams() const { return divideUp(count, each); }
  KOKKOS_FORCEINLINE_FUNCTION Share of(int team) const {
    return {team * each, team * each + smaller(each, count - team * each)};
  }

  int count, each;
};

}  // namespace Hedra::Detail
