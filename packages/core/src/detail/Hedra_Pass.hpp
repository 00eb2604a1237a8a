#pragma once
// A pass is a kernel's work apart from its traversal. It derives from PassBase and has:
//   bool begin()                 called on each thread's own copy; reads device scalars; false skips the kernel
//   Loaded load(at) const        all reads for one point
//   Sums store(at, loaded) const all writes for it; returns its contribution to the sums
//   void finish(totals) const    called once, on the device, with the sums over all points of all ranks
// Keeping reads and writes apart lets a traversal have the reads of several points in flight.

#include <limits>

#include "Hedra_Types.hpp"
#include "detail/Hedra_Collective.hpp"
#include "detail/Hedra_Teams.hpp"

namespace Hedra::Detail {

inline constexpr int maxSums = 16;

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
