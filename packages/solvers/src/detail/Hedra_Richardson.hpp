#pragma once
// Richardson's iteration: z = M r;  r -= omega A z;  x += omega z.

#include "detail/Hedra_ResidentMethod.hpp"

namespace Hedra::Detail {

template <class Scalar>
struct RichardsonUpdate : MethodPass<Progress<Scalar>, Scalar, 1> {
  Scalar *x, *z;
  const Scalar* r;
  Weights<Scalar> weights;
  Scalar step;
  bool setsZ;

  struct Loaded {
    Scalar x, z, r, weight;
  };
  KOKKOS_FUNCTION Loaded load(int i) const { return {x[i], z[i], r[i], weights(i)}; }
  KOKKOS_FUNCTION Sums<Scalar, 1> store(int i, const Loaded& at) const {
    x[i] = at.x + (isFinite(at.z) ? step * at.z : 0);
    if (setsZ) z[i] = at.weight * at.r;
    return {{at.r * at.r}};
  }
  KOKKOS_FUNCTION void finish(const Sums<Scalar, 1>& totals) const { this->state->record(Math::sqrt(totals[0])); }
};

template <class Scalar, class LO, class GO, class Node>
class Richardson final : public ResidentMethod<Progress<Scalar>, Scalar, LO, GO, Node> {
  using Base = ResidentMethod<Progress<Scalar>, Scalar, LO, GO, Node>;

 public:
  Richardson(const System<Scalar, LO, GO, Node>& system, Scalar omega) : Base(system), omega_(omega) {}

  Report improve(const typename Base::Task& task) override {
    this->start(task, task.budget, &z_, nullptr);
    return this->iterate(task, [&](int k) {
      if (k > 0 && this->separate()) this->precondition(task.r, z_);
      Scalar* r = writable(task.r);
      this->A_.sweep(z_, ApplyPass<Scalar>{{{}, this->stopped()}, r, -omega_, 1, r});
      this->run("Hedra::Richardson update", RichardsonUpdate<Scalar>{{{}, this->state()},
                                                                     writable(task.x),
                                                                     writable(z_),
                                                                     r,
                                                                     this->weights_,
                                                                     omega_ * this->seen().scale,
                                                                     !this->separate()});
    });
  }

 private:
  Scalar omega_;
  typename Base::Vector z_ = this->vector("Hedra::Richardson z");
};

}  // namespace Hedra::Detail
