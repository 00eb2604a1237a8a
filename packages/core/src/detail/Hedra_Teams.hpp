#pragma once
// The one shape of Hedra's hot kernels: a body that is called with a team.
//
// A team has `size` threads (128 on a GPU, one on a CPU), knows its `index` among `count` teams and the calling
// `thread`, and has `scratch` memory and a barrier(). GPU teams also stage an array: beginStaging(from, length) starts
// a coalesced copy into scratch memory, which needs 16 spare bytes, and endStaging() completes it for all threads.
// A second array is staged from a later byte on, which is a multiple of 16.

#include <algorithm>

#include "detail/Hedra_CudaTeams.hpp"
#include "detail/Hedra_Versions.hpp"

namespace Hedra::Detail {

inline constexpr int maxScratchBytes = 32 * 1024;
inline constexpr int stagingSlack = 16;

// No launch that ends in a reduction has more teams than this.
inline constexpr int maxResidentTeams = 16384;

// Bodies derive from this, and may ask for more resident teams, which caps their registers, and for more
// waves of teams in a launch that ends in a reduction.
struct TeamBody {
  static constexpr int teamsPerMultiprocessor = 1, mostWaves = 1;
};

struct HostTeam {
  static constexpr int size = 1;
  static constexpr int thread = 0;
  int index, count;
  void* scratch;

  KOKKOS_FUNCTION void barrier() const {}
};

template <class Member>
struct KokkosTeam {
  static constexpr int size = gpuTeamSize;
  int index, count, thread;
  void* scratch;
  const Member& member;

  KOKKOS_FORCEINLINE_FUNCTION void barrier() const { member.team_barrier(); }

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
    body(KokkosTeam<Member>{member.league_rank(), member.league_size(), member.team_rank(),
                            member.team_scratch(0).get_shmem(scratchBytes), member});
  }
};

template <class Body>
struct RunHostTeam {
  const Body& body;
  int teams;

  KOKKOS_FUNCTION void operator()(int index) const {
    alignas(64) unsigned char scratch[maxScratchBytes];
    body(HostTeam{index, teams, scratch});
  }
};

// How many teams of this body keep the device busy. It depends on the hardware alone, so that sums that are split
// by team come out the same in every run.
template <class Body, class Exec>
int residentTeams(const Exec& exec, [[maybe_unused]] int scratchBytes) {
  if constexpr (usesCudaDirectly<Exec>) {
    return std::min(CudaLauncher<Exec>::template residentTeams<Body>(exec, scratchBytes), maxResidentTeams);
  } else if constexpr (isGpu<Exec>) {
    return maxResidentTeams / 8;
  } else {
    return std::min(exec.concurrency(), maxResidentTeams);
  }
}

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
                         RunHostTeam<Body>{body, teams});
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

// A CPU team's contiguous share of [0, length).
struct Share {
  template <class Team>
  KOKKOS_FUNCTION Share(const Team& team, int length)
      : begin(static_cast<int>(std::int64_t{length} * team.index / team.count)),
        end(static_cast<int>(std::int64_t{length} * (team.index + 1) / team.count)) {}
  int begin, end;
};

}  // namespace Hedra::Detail
