#pragma once
// Ghysels and Vanroose's pipelined CG: one reduction an iteration, which travels while the preconditioner and the
// operator are applied. It moves twice the bytes of the two-pass CG, so it pays only where reductions are slow.

#include "detail/Hedra_ResidentMethod.hpp"

namespace Hedra::Detail {

template <class Scalar>
struct PipelinedCgState : Progress<Scalar> {
  Scalar ru, alpha, beta;

  KOKKOS_FUNCTION void endIteration(Scalar rr, Scalar nextRu, Scalar wu) {
    const bool first = alpha == 0;
    if (!first) this->record(Math::sqrt(rr));
    beta = first ? 0 : nextRu / ru;
    const Scalar curvature = first ? wu : wu - beta * nextRu / alpha;
    ru = nextRu;
    alpha = ru / curvature;
    if (!isFinite(ru)) this->stop(Stop::NonFinite);
    // After the first step u comes from a recurrence, so only a fresh start can show the preconditioner to be at fault.
    if (first && !(ru > 0)) this->stop(Stop::IndefinitePreconditioner);
    if (!(ru > 0 && curvature > 0 && isFinite(alpha))) this->stop(Stop::Drifted);
  }
};

// With u = M r, w = A u, m = M w and n = A m, and p, s, q and z as their respective directions.
template <class Scalar>
struct PipelinedCgUpdate : MethodPass<PipelinedCgState<Scalar>, Scalar, 3> {
  static constexpr int inFlight = 1;
  Scalar *x, *r, *u, *w, *m, *n, *p, *s, *q, *z;
  Weights<Scalar> weights;
  bool setsM;
  Scalar alpha = 0, beta = 0, step = 0;

  KOKKOS_FUNCTION bool begin() {
    alpha = this->state->alpha;
    beta = this->state->beta;
    step = this->state->scale * alpha;
    return this->state->stopped == 0;
  }

  struct Loaded {
    Scalar x, r, u, w, p, s, q, z, weight;
  };
  KOKKOS_FUNCTION Loaded load(int i) const {
    if (alpha == 0) return {x[i], r[i], u[i], w[i], 0, 0, 0, 0, weights(i)};
    return {x[i],      r[i], u[i], w[i], u[i] + beta * p[i], w[i] + beta * s[i], m[i] + beta * q[i], n[i] + beta * z[i],
            weights(i)};
  }
  KOKKOS_FUNCTION Sums<Scalar, 3> store(int i, const Loaded& at) const {
    const Scalar nextR = at.r - alpha * at.s, nextU = at.u - alpha * at.q, nextW = at.w - alpha * at.z;
    p[i] = at.p, s[i] = at.s, q[i] = at.q, z[i] = at.z;
    x[i] = at.x + step * at.p, r[i] = nextR, u[i] = nextU, w[i] = nextW;
    if (setsM) m[i] = at.weight * nextW;
    return {{nextR * nextR, nextR * nextU, nextW * nextU}};
  }
  KOKKOS_FUNCTION void finish(const Sums<Scalar, 3>& totals) const {
    this->state->endIteration(totals[0], totals[1], totals[2]);
  }
};

template <class Scalar, class LO, class GO, class Node>
class PipelinedCg final : public ResidentMethod<PipelinedCgState<Scalar>, Scalar, LO, GO, Node> {
  using Base = ResidentMethod<PipelinedCgState<Scalar>, Scalar, LO, GO, Node>;
  using typename Base::Task;
  using typename Base::Vector;

 public:
  using Base::Base;

  Report improve(const Task& task) override {
    this->start(task, task.budget, &u_, nullptr);
    this->A_.sweep(u_, ApplyPass<Scalar>{{}, writable(w_)});
    Report report = this->iterate(
        task,
        [&](int) {
          const PipelinedCgUpdate<Scalar> pass{{{}, this->state()}, writable(task.x), writable(task.r), writable(u_),
                                               writable(w_),        writable(m_),     writable(n_),     writable(p_),
                                               writable(s_),        writable(q_),     writable(z_),     this->weights_,
                                               !this->separate()};
          Reduction<PipelinedCgUpdate<Scalar>, Node> reduction(this->comm_);
          const typename Node::execution_space exec;
          PassLaunch update(exec, pointsOf(pass, this->length_), pass);
          update.launch("Hedra::pipelined CG update", exec, reduction.partials(update.teams));
          reduction.begin(exec, pass);
          if (this->separate()) this->precondition(w_, m_);
          this->A_.sweep(m_, ApplyPass<Scalar>{{{}, this->stopped()}, writable(n_)});
          reduction.end(exec, pass);
        },
        1);
    if (report.stop == Stop::Drifted && this->seen().ru > 0) {
      Base::Kernels::update({}, this->length_, writable(p_), 1, readable(u_), this->seen().beta);
      report.stop = this->judgeDirection(p_, n_);
    }
    return report;
  }

 private:
  Vector u_ = work(), w_ = work(), m_ = work(), n_ = work(), p_ = work(), s_ = work(), q_ = work(), z_ = work();

  Vector work() const { return this->vector("Hedra::pipelined CG vector"); }
};

}  // namespace Hedra::Detail
