#pragma once
// Conjugate gradients, from the passes of Hedra_CgPasses.hpp.

#include "detail/Hedra_CgPasses.hpp"
#include "detail/Hedra_ResidentMethod.hpp"

namespace Hedra::Detail {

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
    this->start(task, task.budget, &z, &this->state()->rz);
    for (Vector* v : {&p_, &q_}) Kernels::fill({}, this->length_, writable(*v), 0);

    Report report = converge(task, z);
    if (this->seen().owed != 0)
      Kernels::update({}, this->length_, writable(task.x), this->seen().owed, readable(p_), 1);
    if (report.stop == Stop::Drifted) report.stop = this->judgeDirection(p_, q_);
    return report;
  }

 private:
  Report converge(const Task& task, Vector& z) {
    CgState<Scalar>* state = this->state();
    const CgBatch<Scalar> batch{state, writable(p_), writable(q_), writable(z), writable(task.x), this->weights_};
    while (!this->separate() && this->A_.fusesPasses() && this->A_.asHedra()->runAtOnce(batch)) {
      if (const Report report = this->look(task); report.stop != Stop::Running) return report;
    }
    return this->iterate(task, [&](int k) {
      this->A_.sweep(
          z, RecurrencePass<Scalar>{{{}, this->stopped()}, writable(q_), readable(z), &state->beta, &state->sweepSum});
      if (!this->separate()) return k % 2 == 0 ? update<true, false>(task, z) : update<true, true>(task, z);
      k % 2 == 0 ? update<false, false>(task, z) : update<false, true>(task, z);
      this->precondition(task.r, z);
      this->run("Hedra::CG products", CgProducts<Scalar>{{{}, state}, readable(task.r), readable(z)});
    });
  }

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
