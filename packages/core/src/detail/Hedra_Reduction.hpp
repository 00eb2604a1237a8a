#pragma once
// Reproducible reductions whose results stay on the device.
//
// A pass is a kernel's work apart from its traversal. It derives from PassBase and has:
//   bool begin()                 called on each thread's own copy; reads device scalars; false skips the kernel
//   Loaded load(at) const        all reads for one point
//   Sums store(at, loaded) const all writes for it; returns its contribution to the sums
//   void finish(totals) const    called once, on the device, with the sums over all points of all ranks
// Keeping reads and writes apart lets a traversal have the reads of several points in flight.

#include <array>
#include <limits>

#include "Hedra_Types.hpp"
#include "detail/Hedra_Collective.hpp"
#include "detail/Hedra_Events.hpp"
#include "detail/Hedra_Teams.hpp"

namespace Hedra::Detail {

inline constexpr int maxSums = 16;
// The room for what teams leave in a reduction: their sums, and their counts of arrivals.
inline constexpr int partialValues = 1 << 20, partialCounters = 1 << 14;

template <class Scalar, int N>
struct Sums {
  Scalar of[larger(N, 1)];

  KOKKOS_FORCEINLINE_FUNCTION Scalar& operator[](int n) { return of[n]; }
  KOKKOS_FORCEINLINE_FUNCTION const Scalar& operator[](int n) const { return of[n]; }
};

template <class Scalar>
inline constexpr Scalar infinity = std::numeric_limits<Scalar>::infinity();

struct Add {
  template <class Scalar>
  KOKKOS_FORCEINLINE_FUNCTION static Scalar identity() {
    return 0;
  }
  template <class Scalar>
  KOKKOS_FORCEINLINE_FUNCTION static Scalar join(Scalar a, Scalar b) {
    return a + b;
  }
  static MPI_Op mpi() { return MPI_SUM; }
};

// Loses a NaN, as MPI may; a pass that must not lose one counts them in a second sum.
struct Largest {
  template <class Scalar>
  KOKKOS_FORCEINLINE_FUNCTION static Scalar identity() {
    return -infinity<Scalar>;
  }
  template <class Scalar>
  KOKKOS_FORCEINLINE_FUNCTION static Scalar join(Scalar a, Scalar b) {
    return b > a ? b : a;
  }
  static MPI_Op mpi() { return MPI_MAX; }
};

template <class ScalarType, int N, class JoinType = Add>
struct PassBase {
  static_assert(std::is_floating_point_v<ScalarType>, "Hedra works on real scalars: float or double.");
  static_assert(N <= maxSums);
  using Scalar = ScalarType;
  using Join = JoinType;
  using Totals = Sums<Scalar, N>;
  static constexpr int sums = N;

  KOKKOS_FORCEINLINE_FUNCTION bool begin() { return true; }
  KOKKOS_FORCEINLINE_FUNCTION void finish(const Totals&) const {}

  KOKKOS_FORCEINLINE_FUNCTION static Totals nothing() {
    Totals totals{};
    for (int n = 0; n < N; ++n) totals[n] = Join::template identity<Scalar>();
    return totals;
  }
  KOKKOS_FORCEINLINE_FUNCTION static void accumulate(Totals& totals, const Totals& more) {
    for (int n = 0; n < N; ++n) totals[n] = Join::join(totals[n], more[n]);
  }
};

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
        if (joinedLater) {
          for (int n = 0; n < Pass::sums && team.thread == 0; ++n) values[n * teams + slot] = mine[n];
          return;
        }
        const int run = slot / fanIn, members = smaller(+fanIn, level.teams - run * fanIn);
        if (team.thread == 0) {
          for (int n = 0; n < Pass::sums; ++n) level.values[n * level.teams + slot] = mine[n];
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

  // Each thread's part of the sum of some slots.
  template <class Pass, class Team>
  KOKKOS_FORCEINLINE_FUNCTION typename Pass::Totals join(const Team& team, int begin, int count) const {
    constexpr int inFlight = maxSums / Pass::sums;
    const volatile Scalar* fresh = values + begin;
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

// Blue's three sums of squares, whose norm neither overflows nor underflows.
template <class Scalar>
struct Squares {
  static constexpr bool wide = sizeof(Scalar) == sizeof(double);
  static constexpr Scalar tiny = static_cast<Scalar>(wide ? 0x1p-511 : 0x1p-63);
  static constexpr Scalar huge = static_cast<Scalar>(wide ? 0x1p486 : 0x1p52);
  static constexpr Scalar up = static_cast<Scalar>(wide ? 0x1p537 : 0x1p75);
  static constexpr Scalar down = static_cast<Scalar>(wide ? 0x1p-538 : 0x1p-76);

  KOKKOS_FORCEINLINE_FUNCTION static Sums<Scalar, 3> of(Scalar x) {
    const Scalar size = Math::fabs(x);
    const Scalar small = (size < tiny ? size : 0) * up, large = (size > huge ? size : 0) * down;
    const Scalar medium = size < tiny ? 0 : size > huge ? 0 : size;
    return {{small * small, medium * medium, large * large}};
  }
  KOKKOS_FUNCTION static Scalar norm(const Sums<Scalar, 3>& sums) {
    if (sums[2] > 0) return Math::sqrt(sums[2] + sums[1] * down * down) / down;
    return sums[0] > 0 ? Math::hypot(Math::sqrt(sums[1]), Math::sqrt(sums[0]) / up) : Math::sqrt(sums[1]);
  }
};

}  // namespace Hedra::Detail
