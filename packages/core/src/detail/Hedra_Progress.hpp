#pragma once
// What the kernels of a resident method know of their solve: how far it has come, and a diagonal preconditioner.

#include <cstring>

#include "detail/Hedra_Pass.hpp"

namespace Hedra::Detail {

// Why a method handed back. Only the frame says "converged", from the recomputed residual.
enum class Stop : int {
  Running = 0,
  Reached,  // its own estimate met the target
  Spent,    // the budget, or a cycle of GMRES, is used up
  Drifted,  // its recurrences have lost touch with the true residual
  Breakdown,
  IndefiniteOperator,
  IndefinitePreconditioner,
  NonFinite
};

// The most iterations between two looks of the host.
inline constexpr int longestBatch = 64;

template <class Scalar>
KOKKOS_FORCEINLINE_FUNCTION bool isFinite(Scalar x) {
  return Math::fabs(x) < infinity<Scalar>;
}

template <class Scalar>
struct Progress {
  int stopped, iterations, budget;
  Scalar target, scale;
  Scalar norms[longestBatch];  // of the latest iterations, in a ring

  KOKKOS_FUNCTION void stop(Stop why) {
    if (stopped == 0) stopped = static_cast<int>(why);
  }

  // Ends an iteration.
  KOKKOS_FUNCTION void record(Scalar norm) {
    norms[iterations++ % longestBatch] = norm;
    if (!isFinite(norm)) stop(Stop::NonFinite);
    if (norm <= target) stop(Stop::Reached);
    if (iterations == budget) stop(Stop::Spent);
  }
};

// A diagonal preconditioner as kernels read it, or none. A large one in double precision is read as the upper halves
// of its numbers, which saves 4 bytes a row and, unlike a float, keeps their range.
template <class Scalar>
struct Weights {
  const Scalar* exact = nullptr;
  const std::uint32_t* upperHalves = nullptr;

  KOKKOS_FORCEINLINE_FUNCTION bool given() const { return exact != nullptr; }
  KOKKOS_FORCEINLINE_FUNCTION Scalar operator()(std::size_t i) const {
    if (upperHalves == nullptr) return exact != nullptr ? exact[i] : 1;
    const std::uint64_t bits = std::uint64_t{upperHalves[i]} << 32U;
    double weight = 0;
    memcpy(&weight, &bits, sizeof weight);
    return static_cast<Scalar>(weight);
  }
};

// The base of a method's passes. State derives from Progress.
template <class State, class Scalar, int N>
struct MethodPass : PassBase<Scalar, N> {
  State* state;

  KOKKOS_FORCEINLINE_FUNCTION bool begin() { return state->stopped == 0; }
};

}  // namespace Hedra::Detail
