#pragma once
// Reproducible reductions whose results stay on the device.

#include <array>

#include "detail/Hedra_Events.hpp"
#include "detail/Hedra_Partials.hpp"

namespace Hedra::Detail {

// The scratch of all reductions on the default instance. It is made on first use and freed when Kokkos finalises.
template <class Scalar, class Node>
Partials<Scalar> sharedPartials(bool forMpi);

template <class Pass>
struct FinishPass : TeamBody {
  Pass pass;
  typename Pass::Totals totals;

  template <class Team>
  KOKKOS_FUNCTION void operator()(const Team& team) const {
    Pass mine = pass;
    if (team.thread == 0 && mine.begin()) mine.finish(totals);
  }
};

// Joins the sums that the teams of earlier launches have left.
template <class Pass>
struct JoinTeams : TeamBody {
  static constexpr int each = maxSums / Pass::sums * gpuTeamSize;
  Pass pass;
  Partials<typename Pass::Scalar> from, to;

  template <class Team>
  KOKKOS_FUNCTION void operator()(const Team& team) const {
    Pass mine = pass;
    if (!mine.begin()) return;
    const int first = team.index * each;
    to.contribute(team, mine, from.template join<Pass>(team, first, smaller(+each, from.teams - first)));
  }
};

// Collective. Sums in place on the host; the caller waits for the request, unless it passes none.
template <class Scalar>
void sumAcrossRanks(const Comm& comm, MPI_Op join, Scalar* values, int count, MPI_Request* request = nullptr);

// The host's side of one reduction: hand partials() to the kernels, then call complete(), or begin() and later end().
// On one rank those do nothing, as the kernel has called finish() itself.
template <class Pass, class Node>
class Reduction {
  using Scalar = typename Pass::Scalar;
  using Exec = typename Node::execution_space;
  static constexpr int manyTeams = 2048;  // beyond which counting their arrivals costs more than a second launch

 public:
  // With no communicator the reduction is over this rank alone.
  explicit Reduction(const Comm* comm)
      : comm_(Pass::sums > 0 && comm != nullptr && comm->getSize() > 1 ? comm : nullptr) {
    if (Pass::sums > 0) partials_ = sharedPartials<Scalar, Node>(comm_ != nullptr);
  }
  Reduction(const Reduction&) = delete;
  Reduction& operator=(const Reduction&) = delete;
  ~Reduction() { awaitRanks(); }

  Partials<Scalar> partials(int teams, int first = 0) {
    partials_.first = first;
    partials_.teams = teams;
    partials_.joinedLater = isGpu<Exec> && teams > manyTeams;
    return partials_;
  }

  void complete(const Exec& exec, const Pass& pass) {
    send(exec, pass, nullptr);
    end(exec, pass);
  }
  void begin(const Exec& exec, const Pass& pass) { send(exec, pass, &request_); }
  void end([[maybe_unused]] const Exec& exec, [[maybe_unused]] const Pass& pass) {
    if constexpr (Pass::sums > 0) {
      if (comm_ == nullptr) return;
      awaitRanks();
      if (isGpu<Exec>) note(&Transfers::buffersToDevice, sizeof totals_);
      launchTeams("Hedra::finish", exec, 1, 0, FinishPass<Pass>{{}, pass, totals_});
    }
  }

 private:
  void send(const Exec& exec, [[maybe_unused]] const Pass& pass, MPI_Request* request) {
    if constexpr (isGpu<Exec> && Pass::sums > 0) {
      const Partials<Scalar> to{partials_.values + Pass::sums * partials_.teams, partials_.arrived, partials_.forMpi, 0,
                                divideUp(partials_.teams, +JoinTeams<Pass>::each)};
      if (partials_.joinedLater)
        launchTeams("Hedra::join", exec, to.teams, reductionScratchBytes<Pass>,
                    JoinTeams<Pass>{{}, pass, partials_, to});
    }
    if (comm_ == nullptr) return;
    wait(exec);
    if (isGpu<Exec>) note(&Transfers::buffersToHost, sizeof totals_);
    std::copy_n(partials_.forMpi, Pass::sums, totals_.of);
    sumAcrossRanks(*comm_, Pass::Join::mpi(), totals_.of, Pass::sums, request);
  }
  void awaitRanks() {
    // NOLINTNEXTLINE(clang-analyzer-optin.mpi.MPI-Checker): sumAcrossRanks starts the request.
    if (request_ != MPI_REQUEST_NULL) MPI_Wait(&request_, MPI_STATUS_IGNORE);
  }

  const Comm* comm_;
  Partials<Scalar> partials_;
  typename Pass::Totals totals_{};
  MPI_Request request_ = MPI_REQUEST_NULL;
};

}  // namespace Hedra::Detail
