#pragma once
// Teams that are all resident at once, so that they can wait for each other. A small problem then needs one launch for
// many passes. Kokkos has no such launch: its twin is a launch for each pass.

#include "detail/Hedra_Reduction.hpp"

#ifdef HEDRA_HAS_CUDA_TEAMS
#include <cooperative_groups.h>
#endif

namespace Hedra::Detail {

#ifdef HEDRA_HAS_CUDA_TEAMS

template <class Scalar>
struct AllTeams {
  static constexpr int mostSums = 2;
  CudaTeam team;
  Partials<Scalar> room;
  int turn = 0;

  // Called by all threads of all teams, some of which have sums. Each team finishes the pass with the same totals, and
  // then sees what all teams wrote before.
  template <class Pass>
  __device__ __forceinline__ void finish(const Pass& pass, bool hasSums, const typename Pass::Totals& sums) {
    static_assert(Pass::sums <= mostSums);
    // A team may leave its next sums while another still reads these.
    const Partials<Scalar> slots = room.part(turn++ % 2, 2);
    const auto mine = acrossTeam<Pass>(team, hasSums ? sums : Pass::nothing());
    slots.template leave<Pass>(team, team.index, mine);
    cooperative_groups::this_grid().sync();
    const auto totals = acrossTeam<Pass>(team, slots.template join<Pass, Scalar>(team, 0, slots.teams));
    if (team.thread == 0) pass.finish(totals);
    team.barrier();
  }
};

template <class Body, class Scalar>
struct Lockstep {
  Body body;
  Partials<Scalar> room;
};

template <class Body, class Scalar>
__global__ __launch_bounds__(gpuTeamSize, Body::teamsPerMultiprocessor) void runTeamsInLockstep(
    const __grid_constant__ Lockstep<Body, Scalar> work) {
  extern __shared__ __align__(gpuCacheLine) unsigned char hedraScratch[];
  __shared__ Scalar forSums[AllTeams<Scalar>::mostSums * gpuTeamSize];
  __shared__ std::remove_pointer_t<decltype(work.body.state)> state;
  const CudaTeam team{static_cast<int>(blockIdx.x), static_cast<int>(threadIdx.x), hedraScratch};
  AllTeams<Scalar> all{{team.index, team.thread, forSums}, work.room};
  if (team.thread == 0) state = *work.body.state;
  team.barrier();
  work.body(team, all, state);
  if (team.index == 0 && team.thread == 0) *work.body.state = state;
}

#endif

// A body has `state`, which points to its scalars, and is called as body(team, all, the team's own copy of them).
// Returns false, and launches nothing, if the device cannot hold all the teams.
template <class Node, class Body>
bool launchInLockstep([[maybe_unused]] const char* label, [[maybe_unused]] int teams, [[maybe_unused]] int scratchBytes,
                      [[maybe_unused]] const Body& body) {
#ifdef HEDRA_HAS_CUDA_TEAMS
  if constexpr (usesCudaDirectly<typename Node::execution_space>) {
    using Scalar = typename Body::Scalar;
    const Kokkos::Cuda exec;
    const cudaDeviceProp& device = exec.cuda_device_prop();
    if (device.cooperativeLaunch == 0 || teams > Body::teamsPerMultiprocessor * device.multiProcessorCount)
      return false;
    Lockstep<Body, Scalar> work{body, sharedPartials<Scalar, Node>(false)};
    work.room.teams = teams;
    cudaLaunchAttribute atOnce{};
    atOnce.id = cudaLaunchAttributeCooperative;
    atOnce.val.cooperative = 1;
    const cudaError_t status = CudaLauncher<Kokkos::Cuda>::start(label, exec, teams, scratchBytes,
                                                                 runTeamsInLockstep<Body, Scalar>, work, &atOnce);
    if (status == cudaErrorCooperativeLaunchTooLarge) {
      cudaGetLastError();  // or Kokkos would take it for its own
      return false;
    }
    checkCuda(status);
    return true;
  }
#endif
  return false;
}

}  // namespace Hedra::Detail
