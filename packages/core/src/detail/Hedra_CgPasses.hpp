#pragma once
// Conjugate gradients in two passes.
//   sweep:   q = A z + beta q                                              24 bytes a row, and the matrix
//   update:  p = z + beta p;  z -= alpha D q;  x += ... in every other one  52 bytes a row
// With a diagonal preconditioner D, only z = D r is stored. Any other is applied to r after the update.

#include "detail/Hedra_Progress.hpp"
#include "detail/Hedra_SweepPasses.hpp"

namespace Hedra::Detail {

template <class Scalar>
struct CgState : Progress<Scalar> {
  Scalar rz, beta, sweepSum, curvature;
  Scalar owed;  // x lacks this multiple of p

  KOKKOS_FUNCTION Scalar nextCurvature() const { return sweepSum + beta * beta * curvature; }

  // Zero if there is no step to take.
  KOKKOS_FUNCTION Scalar alpha() const {
    const Scalar step = rz / nextCurvature();
    return rz > 0 && nextCurvature() > 0 && isFinite(step) ? step : 0;
  }

  KOKKOS_FUNCTION void endIteration(Scalar rr, Scalar nextRz) {
    const Scalar step = alpha();
    owed = this->iterations % 2 == 0 ? this->scale * step : 0;
    if (step == 0)
      return this->stop(!isFinite(rz) ? Stop::NonFinite : rz > 0 ? Stop::Drifted : Stop::IndefinitePreconditioner);
    curvature = nextCurvature();
    beta = nextRz / rz;
    rz = nextRz;
    this->record(Math::sqrt(rr));
  }
};

// If `fused`, r is z and the pass ends the iteration.
template <class Scalar, bool fused, bool movesX>
struct CgUpdate : MethodPass<CgState<Scalar>, Scalar, fused ? 2 : 0> {
  using Totals = Sums<Scalar, fused ? 2 : 0>;
  static constexpr int inFlight = movesX ? 2 : 4;
  Scalar *p, *r, *x;
  const Scalar *z, *q;
  Weights<Scalar> weights;
  Scalar alpha = 0, beta = 0, owed = 0, step = 0;

  KOKKOS_FUNCTION bool begin() {
    const CgState<Scalar>& now = *this->state;
    alpha = now.alpha();
    beta = now.beta;
    owed = now.owed;
    step = now.scale * alpha;
    return now.stopped == 0;
  }

  struct Loaded {
    Scalar p, z, r, q, weight, x;
  };
  KOKKOS_FUNCTION Loaded load(int i) const {
    return {p[i], z[i], fused ? 0 : r[i], q[i], fused ? weights(i) : 1, movesX ? x[i] : 0};
  }

  KOKKOS_FUNCTION Totals store(int i, const Loaded& at) const {
    const Scalar direction = at.z + beta * at.p, next = (fused ? at.z : at.r) - alpha * at.weight * at.q;
    p[i] = direction;
    r[i] = next;
    if constexpr (movesX) x[i] = at.x + (owed * at.p + (step != 0 ? step * direction : 0));
    if constexpr (fused) {
      const Scalar residual = next / at.weight;
      return {{residual * residual, residual * next}};
    } else {
      return {};
    }
  }
  KOKKOS_FUNCTION void finish([[maybe_unused]] const Totals& totals) const {
    if constexpr (fused) this->state->endIteration(totals[0], totals[1]);
  }
};

// A batch of iterations with a diagonal preconditioner, for an operator to run in one kernel of teams in lockstep.
template <class Scalar>
struct CgBatch {
  CgState<Scalar>* state;
  Scalar *p, *q, *z, *x;
  Weights<Scalar> weights;

  // Each thread keeps row i of the vectors, if it has a row, and each team keeps the state. Only z goes through memory,
  // from where product() reads it.
  template <class Teams, class Product>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(Teams& all, CgState<Scalar>& now, bool hasRow, int i,
                                              const Product& product) const {
    Scalar myP = p[i], myQ = q[i], myZ = z[i], myX = x[i];
    const Scalar weight = weights(i);
    const auto update = [&](auto movesX) {
      CgUpdate<Scalar, true, decltype(movesX)::value> pass{{{}, &now}, &myP, &myZ, &myX, &myZ, &myQ, {&weight}};
      pass.begin();
      return pass.store(0, pass.load(0));
    };
    HEDRA_ROLLED
    for (int k = 0; k < longestBatch && now.stopped == 0; ++k) {
      RecurrencePass<Scalar> sweep{{}, &myQ, &myZ, &now.beta, &now.sweepSum};
      sweep.begin();
      all.finish(sweep, hasRow, sweep.store(0, sweep.load(0), product()));
      const auto sums = now.iterations % 2 == 0 ? update(std::false_type()) : update(std::true_type());
      if (hasRow) z[i] = myZ;
      all.finish(CgUpdate<Scalar, true, false>{{{}, &now}}, hasRow, sums);
    }
    if (!hasRow) return;
    p[i] = myP;
    q[i] = myQ;
    x[i] = myX;
  }
};

}  // namespace Hedra::Detail
