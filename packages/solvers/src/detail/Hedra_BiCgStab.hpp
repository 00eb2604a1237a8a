#pragma once
// BiCGStab, preconditioned from the right, in four passes and three reductions.
//   v = A M p                                   24 bytes a row, and the matrix
//   s = r - alpha v                             36
//   t = A M s                                   32, and the matrix
//   x += ...;  r = s - omega t;  p = r + ...    76
// The second sweep's sums give the next rho before r exists, so that the last pass can form p too.

#include "detail/Hedra_ResidentMethod.hpp"

namespace Hedra::Detail {

template <class Scalar>
struct BiCgStabState : Progress<Scalar> {
  Scalar rho;
  Scalar shadowNorm;  // of r0; zero until the first iteration ends
  Scalar first[5];    // v.r0, ...
  Scalar second[5];   // t.s, t.t, t.r0, s.r0, s.s
  bool fragile;       // whether rho has few digits left

  struct Steps {
    Scalar alpha, omega, beta, rho;
  };
  // A step that cannot be taken has length zero.
  KOKKOS_FUNCTION static Scalar orZero(Scalar x) { return isFinite(x) ? x : 0; }
  KOKKOS_FUNCTION Scalar alpha() const { return orZero(rho / first[0]); }

  // Where t is nearly orthogonal to s, the omega that minimises the residual is small and costs rho more digits. Once
  // those are scarce, omega is bounded away from zero, as Sleijpen and van der Vorst proposed.
  KOKKOS_FUNCTION Scalar omega() const {
    constexpr auto leastCosine = static_cast<Scalar>(0.3);
    const Scalar best = orZero(second[0] / second[1]);
    const Scalar least = fragile ? orZero(leastCosine * Math::sqrt(second[4] / second[1])) : 0;
    return best < 0 ? smaller(best, -least) : larger(best, least);
  }
  KOKKOS_FUNCTION Steps steps() const {
    const Scalar along = omega(), next = second[3] - along * second[2];
    return {alpha(), along, orZero(next / rho * (alpha() / along)), next};
  }

  static constexpr Scalar fewDigits = 4096 * std::numeric_limits<Scalar>::epsilon();
  KOKKOS_FUNCTION void endIteration(Scalar norm, const Steps& taken) {
    if (shadowNorm == 0) shadowNorm = Math::sqrt(rho);
    rho = taken.rho;
    fragile = Math::fabs(rho) < fewDigits * norm * shadowNorm;
    this->record(norm);
    if (taken.beta == 0) this->stop(Stop::Breakdown);
  }
};

// s takes r's place. If z is given, it becomes the weighted s.
template <class Scalar>
struct BiCgStabHalfStep : MethodPass<BiCgStabState<Scalar>, Scalar, 0> {
  Scalar *r, *z;
  const Scalar* v;
  Weights<Scalar> weights;
  Scalar alpha = 0;

  KOKKOS_FUNCTION bool begin() {
    alpha = this->state->alpha();
    return this->state->stopped == 0;
  }
  struct Loaded {
    Scalar s, weight;
  };
  KOKKOS_FUNCTION Loaded load(int i) const { return {r[i] - alpha * v[i], weights(i)}; }
  KOKKOS_FUNCTION Sums<Scalar, 0> store(int i, Loaded at) const {
    r[i] = at.s;
    if (z != nullptr) z[i] = at.weight * at.s;
    return {};
  }
};

// y and z are M p and M s. If `fused`, the pass makes them from the weights, and sets y for the new p if it is given.
template <class Scalar, bool fused>
struct BiCgStabFullStep : MethodPass<BiCgStabState<Scalar>, Scalar, 1> {
  static constexpr int inFlight = 2;
  Scalar *x, *r, *p, *y;
  const Scalar *z, *v, *t;
  Weights<Scalar> weights;
  typename BiCgStabState<Scalar>::Steps by{};
  Scalar scale = 0;

  KOKKOS_FUNCTION bool begin() {
    by = this->state->steps();
    scale = this->state->scale;
    return this->state->stopped == 0;
  }
  struct Loaded {
    Scalar x, s, p, v, t, weight, y, z;
  };
  KOKKOS_FUNCTION Loaded load(int i) const {
    return {x[i], r[i], p[i], v[i], t[i], fused ? weights(i) : 1, fused ? 0 : y[i], fused ? 0 : z[i]};
  }
  KOKKOS_FUNCTION Sums<Scalar, 1> store(int i, const Loaded& at) const {
    const Scalar move = fused ? at.weight * (by.alpha * at.p + by.omega * at.s) : by.alpha * at.y + by.omega * at.z;
    const Scalar residual = at.s - by.omega * at.t, direction = residual + by.beta * (at.p - by.omega * at.v);
    x[i] = at.x + (isFinite(move) ? scale * move : 0);
    r[i] = residual;
    p[i] = direction;
    if (fused && y != nullptr) y[i] = at.weight * direction;
    return {{residual * residual}};
  }
  KOKKOS_FUNCTION void finish(const Sums<Scalar, 1>& totals) const {
    this->state->endIteration(Math::sqrt(totals[0]), by);
  }
};

template <class Scalar, class LO, class GO, class Node>
class BiCgStab final : public ResidentMethod<BiCgStabState<Scalar>, Scalar, LO, GO, Node> {
  using Base = ResidentMethod<BiCgStabState<Scalar>, Scalar, LO, GO, Node>;
  using typename Base::Kernels;
  using typename Base::Task;
  using typename Base::Vector;

 public:
  using Base::Base;

  Report improve(const Task& task) override {
    const bool separate = this->separate(), weighted = !separate && !this->M_.is_null();
    Vector& r = task.r;
    Vector& y = this->M_.is_null() ? p_ : y_.on(this->map_);
    Vector& z = separate ? z_.on(this->map_) : weighted ? y : r;
    BiCgStabState<Scalar>* state = this->state();
    this->start(task, task.budget, weighted ? &y : nullptr, nullptr);
    for (Vector* copy : {&shadow_, &p_}) Kernels::copy({}, this->length_, writable(*copy), readable(r));
    Kernels::dot(this->comm_, this->length_, readable(r), readable(r), &state->rho);

    return this->iterate(task, [&](int) {
      if (separate) this->precondition(p_, y);
      this->A_.sweep(y,
                     DotsPass<Scalar>{{{}, this->stopped()}, writable(v_), readable(shadow_), nullptr, state->first});
      this->run("Hedra::BiCGStab half step",
                BiCgStabHalfStep<Scalar>{
                    {{}, state}, writable(r), weighted ? writable(z) : nullptr, readable(v_), this->weights_});
      if (separate) this->precondition(r, z);
      this->A_.sweep(
          z, DotsPass<Scalar>{{{}, this->stopped()}, writable(t_), readable(r), readable(shadow_), state->second});
      if (separate) return fullStep<false>(task, writable(y), readable(z));
      fullStep<true>(task, weighted ? writable(y) : nullptr, nullptr);
    });
  }

 private:
  template <bool fused>
  void fullStep(const Task& task, Scalar* y, const Scalar* z) {
    this->run("Hedra::BiCGStab full step", BiCgStabFullStep<Scalar, fused>{{{}, this->state()},
                                                                           writable(task.x),
                                                                           writable(task.r),
                                                                           writable(p_),
                                                                           y,
                                                                           z,
                                                                           readable(v_),
                                                                           readable(t_),
                                                                           this->weights_});
  }

  Vector shadow_ = this->vector("Hedra::BiCGStab r0"), p_ = this->vector("Hedra::BiCGStab p");
  Vector v_ = this->vector("Hedra::BiCGStab v"), t_ = this->vector("Hedra::BiCGStab t");
  LazyVector<Vector> y_{"Hedra::BiCGStab M p"}, z_{"Hedra::BiCGStab M s"};
};

}  // namespace Hedra::Detail
