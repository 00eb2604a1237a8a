#pragma once
// Conjugate gradients in two passes.
//   sweep:   q = A z + beta q                                              24 bytes a row, and the matrix
//   update:  p = z + beta p;  z -= alpha D q;  x += ... in every other one  52 bytes a row
// With a diagonal preconditioner D, only z = D r is stored. Any other is applied to r after the update.

#include "detail/Hedra_ResidentMethod.hpp"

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

template <class Scalar>
struct CgProducts : MethodPass<CgState<Scalar>, Scalar, 2> {
  const Scalar *r, *z;

  KOKKOS_FUNCTION Sums<Scalar, 2> load(int i) const { return {{r[i] * r[i], r[i] * z[i]}}; }
  KOKKOS_FUNCTION Sums<Scalar, 2> store(int, const Sums<Scalar, 2>& products) const { return products; }
  KOKKOS_FUNCTION void finish(const Sums<Scalar, 2>& totals) const { this->state->endIteration(totals[0], totals[1]); }
};

template <class Scalar, class LO, class GO, class Node>
class Cg final : public ResidentMethod<CgState<Scalar>, Scalar, LO, GO, Node> {
  using Base = ResidentMethod<CgState<Scalar>, Scalar, LO, GO, Node>;
  using typename Base::Kernels;
  using typename Base::Task;
  using typename Base::Vector;

 public:
  using Base::Base;

  Report improve(const Task& task) override {
    Vector& z = this->separate() ? z_.on(this->map_) : task.r;
    CgState<Scalar>* state = this->state();
    this->start(task, task.budget, &z, &state->rz);
    for (Vector* v : {&p_, &q_}) Kernels::fill({}, this->length_, writable(*v), 0);

    Report report = this->iterate(task, [&](int k) {
      this->A_.sweep(
          z, RecurrencePass<Scalar>{{{}, this->stopped()}, writable(q_), readable(z), &state->beta, &state->sweepSum});
      if (!this->separate()) return k % 2 == 0 ? update<true, false>(task, z) : update<true, true>(task, z);
      k % 2 == 0 ? update<false, false>(task, z) : update<false, true>(task, z);
      this->precondition(task.r, z);
      this->run("Hedra::CG products", CgProducts<Scalar>{{{}, state}, readable(task.r), readable(z)});
    });
    if (this->seen().owed != 0)
      Kernels::update({}, this->length_, writable(task.x), this->seen().owed, readable(p_), 1);
    if (report.stop == Stop::Drifted) report.stop = this->judgeDirection(p_, q_);
    return report;
  }

 private:
  template <bool fused, bool movesX>
  void update(const Task& task, const Vector& z) {
    this->run("Hedra::CG update", CgUpdate<Scalar, fused, movesX>{{{}, this->state()},
                                                                  writable(p_),
                                                                  writable(task.r),
                                                                  writable(task.x),
                                                                  readable(z),
                                                                  readable(q_),
                                                                  this->weights_});
  }

  Vector p_ = this->vector("Hedra::CG p"), q_ = this->vector("Hedra::CG q");
  LazyVector<Vector> z_{"Hedra::CG z"};
};

}  // namespace Hedra::Detail
