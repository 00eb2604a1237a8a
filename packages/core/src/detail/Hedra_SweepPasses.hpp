#pragma once
// The closed set of things that a solver can do with A x while it is still in registers. They are passes (see
// Hedra_Pass.hpp) whose store() also takes the row's product. No output may be the sweep's own operand x.

#include <variant>

#include "detail/Hedra_Reduction.hpp"

namespace Hedra::Detail {

// A pass that does nothing once a solver's flag on the device is set.
template <class Scalar, int N>
struct Stoppable : PassBase<Scalar, N> {
  const int* stopped = nullptr;

  KOKKOS_FORCEINLINE_FUNCTION bool begin() { return stopped == nullptr || *stopped == 0; }
};

// y = alpha A x + beta w, where alpha is multiplied by a number on the device if one is given.
// A beta of zero leaves w unread.
template <class Scalar>
struct ApplyPass : Stoppable<Scalar, 0> {
  Scalar* y;
  Scalar alpha = 1, beta = 0;
  const Scalar* w = nullptr;
  const Scalar* factor = nullptr;

  KOKKOS_FORCEINLINE_FUNCTION bool begin() {
    if (factor != nullptr) alpha *= *factor;
    return Stoppable<Scalar, 0>::begin();
  }
  KOKKOS_FORCEINLINE_FUNCTION Scalar load(std::size_t i) const { return beta == 0 ? 0 : w[i]; }
  KOKKOS_FORCEINLINE_FUNCTION Sums<Scalar, 0> store(std::size_t i, Scalar old, Scalar product) const {
    y[i] = alpha * product + beta * old;
    return {};
  }
};

// CG's q = A z + beta q. Since p = z + beta p_old, the sum z.(A z + 2 beta q_old) is p.A p - beta^2 p_old.A p_old.
template <class Scalar>
struct RecurrencePass : Stoppable<Scalar, 1> {
  Scalar* q;
  const Scalar *z, *betaSource;
  Scalar* sum;
  Scalar beta = 0;

  struct Loaded {
    Scalar z, q;
  };
  KOKKOS_FORCEINLINE_FUNCTION bool begin() {
    beta = *betaSource;
    return Stoppable<Scalar, 1>::begin();
  }
  KOKKOS_FORCEINLINE_FUNCTION Loaded load(std::size_t i) const { return {z[i], q[i]}; }
  KOKKOS_FORCEINLINE_FUNCTION Sums<Scalar, 1> store(std::size_t i, Loaded at, Scalar product) const {
    const Scalar carried = beta * at.q, next = product + carried;
    q[i] = next;
    return {{at.z * (next + carried)}};
  }
  KOKKOS_FUNCTION void finish(const Sums<Scalar, 1>& totals) const { *sum = totals[0]; }
};

// y = A x with the sums y.u, y.y, y.v, u.v and u.u. A null v is zero.
template <class Scalar>
struct DotsPass : Stoppable<Scalar, 5> {
  Scalar* y;
  const Scalar *u, *v;
  Scalar* dots;

  struct Loaded {
    Scalar u, v;
  };
  KOKKOS_FORCEINLINE_FUNCTION Loaded load(std::size_t i) const { return {u[i], v != nullptr ? v[i] : 0}; }
  KOKKOS_FORCEINLINE_FUNCTION Sums<Scalar, 5> store(std::size_t i, Loaded at, Scalar product) const {
    y[i] = product;
    return {{product * at.u, product * product, product * at.v, at.u * at.v, at.u * at.u}};
  }
  KOKKOS_FUNCTION void finish(const Sums<Scalar, 5>& totals) const {
    for (int n = 0; n < 5; ++n) dots[n] = totals[n];
  }
};

// A Jacobi or Chebyshev step: next = x + momentum (x - previous) + step d (b - A x).
// next may be previous. A null previous is zero.
template <class Scalar>
struct SmoothPass : Stoppable<Scalar, 0> {
  Scalar* next;
  const Scalar *x, *previous, *b, *d;
  Scalar momentum, step;

  struct Loaded {
    Scalar base, b, d;
  };
  KOKKOS_FORCEINLINE_FUNCTION Loaded load(std::size_t i) const {
    return {x[i] + momentum * (previous != nullptr ? x[i] - previous[i] : x[i]), b[i], d[i]};
  }
  KOKKOS_FORCEINLINE_FUNCTION Sums<Scalar, 0> store(std::size_t i, Loaded at, Scalar product) const {
    next[i] = at.base + step * at.d * (at.b - product);
    return {};
  }
};

template <class Scalar>
using SweepPass = std::variant<ApplyPass<Scalar>, RecurrencePass<Scalar>, DotsPass<Scalar>, SmoothPass<Scalar>>;

template <class Scalar>
struct CgBatch;

// Makes a pointwise pass of a sweep pass and an array with the products of the rows from `first` on.
template <class Pass>
struct WithProducts : Pass {
  const typename Pass::Scalar* products;
  std::size_t first = 0;

  struct Loaded {
    decltype(std::declval<Pass>().load(0)) operands;
    typename Pass::Scalar product;
  };
  KOKKOS_FORCEINLINE_FUNCTION Loaded load(int i) const { return {Pass::load(first + i), products[i]}; }
  KOKKOS_FORCEINLINE_FUNCTION auto store(int i, const Loaded& loaded) const {
    return Pass::store(first + i, loaded.operands, loaded.product);
  }
};

}  // namespace Hedra::Detail
