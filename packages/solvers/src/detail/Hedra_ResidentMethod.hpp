#pragma once
// What the resident methods share. Their scalars and their stopping test live on the device, their kernels do nothing
// once that test has fired, and the host looks only now and then. Counts and answers are those of looking every time.
// They work on the residual divided by a power of two near its norm, so that its size cannot overflow their sums.

#include <cstring>

#include "detail/Hedra_Arrays.hpp"
#include "detail/Hedra_Method.hpp"
#include "detail/Hedra_Pointwise.hpp"
#include "detail/Hedra_VectorKernels.hpp"

namespace Hedra::Detail {

template <class Scalar>
struct KeepUpperHalf {
  const Scalar* exact;
  std::uint32_t* upperHalves;

  KOKKOS_FUNCTION void operator()(int i) const {
    const double weight = exact[i];
    std::uint64_t bits = 0;
    memcpy(&bits, &weight, sizeof bits);
    upperHalves[i] = static_cast<std::uint32_t>(bits >> 32U);
  }
};

// Scales the residual and, if z is given, sets it to the weighted residual; z may be r. Its sum is r.z.
template <class Scalar>
struct ScaleResidual : PassBase<Scalar, 1> {
  Scalar *r, *z, *product;
  Weights<Scalar> weights;
  Scalar factor;

  struct Loaded {
    Scalar r, weight;
  };
  KOKKOS_FUNCTION Loaded load(int i) const { return {factor * r[i], weights(i)}; }
  KOKKOS_FUNCTION Sums<Scalar, 1> store(int i, Loaded at) const {
    if (z != r) r[i] = at.r;
    if (z != nullptr) z[i] = at.weight * at.r;
    return {{at.weight * at.r * at.r}};
  }
  KOKKOS_FUNCTION void finish(const Sums<Scalar, 1>& totals) const {
    if (product != nullptr) *product = totals[0];
  }
};

template <class State>
struct Overwrite {
  State* place;
  State value;

  KOKKOS_FUNCTION void operator()(int) const { *place = value; }
};

template <class State, class Scalar, class LO, class GO, class Node>
class ResidentMethod : public Method<Scalar, LO, GO, Node> {
 public:
  using typename Method<Scalar, LO, GO, Node>::Task;
  using typename Method<Scalar, LO, GO, Node>::Vector;

  explicit ResidentMethod(const System<Scalar, LO, GO, Node>& system)
      : A_(system.A),
        M_(system.M),
        map_(system.A->getDomainMap()),
        length_(localSize(*map_)),
        comm_(reductionComm(*map_)) {}

  void prepare() override {
    constexpr Tpetra::global_size_t fitsInCache = 1U << 18U;
    weights_ = {};
    if (M_.is_null() || M_->scaling() == nullptr) return;
    weights_.exact = readable(*M_->scaling());
    if (sizeof(Scalar) < sizeof(double) || map_->getGlobalNumElements() <= fitsInCache) return;
    if (upperHalves_.size() == 0) upperHalves_ = uninitialised<std::uint32_t, Node>("Hedra::Jacobi weights", length_);
    forEach<Node>("Hedra::pack weights", {}, length_, KeepUpperHalf<Scalar>{weights_.exact, upperHalves_.data()});
    weights_.upperHalves = upperHalves_.data();
  }

 protected:
  using Kernels = VectorKernels<Scalar, Node>;

  // Whether the preconditioner is a step of its own, and not fused into the passes as weights.
  bool separate() const { return !M_.is_null() && M_->scaling() == nullptr; }
  void precondition(const Vector& r, Vector& z) const { M_->solve(r, z, stopped()); }

  Vector vector(const char* label) const { return workVector<Vector>(label, map_); }
  State* state() const { return state_.data(); }
  const int* stopped() const { return &state()->stopped; }
  const State& seen() const { return seen_; }

  template <class Pass>
  void run(const char* label, const Pass& pass) const {
    runPointwise<Node>(label, {}, comm_, length_, pass);
  }

  // Resets the state, scales the residual and, if z is not null, leaves the preconditioned residual in it. If rz is
  // not null, it receives their product.
  void start(const Task& task, int budget, Vector* z, Scalar* rz) {
    seen_ = {};
    seen_.scale = std::ldexp(Scalar{1}, std::max(std::ilogb(task.norm), std::numeric_limits<Scalar>::min_exponent));
    seen_.target = task.target / seen_.scale;
    seen_.budget = budget;
    forEach<Node>("Hedra::start", {}, 1, Overwrite<State>{state(), seen_});
    Scalar* weighted = z != nullptr && !separate() ? writable(*z) : nullptr;
    Scalar* product = separate() ? nullptr : rz;
    runPointwise<Node>("Hedra::scale residual", {}, product != nullptr ? comm_ : nullptr, length_,
                       ScaleResidual<Scalar>{{}, writable(task.r), weighted, product, weights_, 1 / seen_.scale});
    if (z == nullptr || !separate()) return;
    precondition(task.r, *z);
    if (rz != nullptr) Kernels::dot(comm_, length_, readable(task.r), readable(*z), rz);
  }

  // Waits for the device, and tells the task of the iterations since the last look.
  Report look(const Task& task) {
    const int known = seen_.iterations;
    fetch(typename Node::execution_space(), state(), &seen_);
    for (int k = known; k < seen_.iterations; ++k) task.observe(k + 1, seen_.scale * seen_.norms[k % longestBatch]);
    return {static_cast<Stop>(seen_.stopped), seen_.iterations};
  }

  // Launches step(0), step(1), ... until the device has stopped. The first `lag` steps end no iteration.
  template <class Step>
  Report iterate(const Task& task, const Step& step, int lag = 0) {
    // Steps past the end cost little only if they do nothing, and need no other rank.
    const bool idleIsCheap = comm_ == nullptr && A_.fusesPasses() && (!separate() || M_->canStop());
    Scalar before = task.norm / seen_.scale;
    for (int launched = seen_.iterations, batch = idleIsCheap ? 8 : 1;;) {
      const int known = seen_.iterations;
      for (const int end = known + std::min(batch, seen_.budget - known); launched - lag < end;) step(launched++);
      if (const Report report = look(task); report.stop != Stop::Running) return report;

      const Scalar now = seen_.norms[(seen_.iterations - 1) % longestBatch];
      const double rate = std::log(before / now) / (seen_.iterations - known);
      const double expected = rate > 0 ? std::log(now / seen_.target) / rate : longestBatch;
      const double wish =
          idleIsCheap ? std::max(expected + 2, 8.0) : std::min(expected / 2, seen_.iterations / 2.0 + 1);
      batch = static_cast<int>(std::clamp<double>(wish, 1, longestBatch));
      before = now;
    }
  }

  // For a CG whose recurrence gave p.Ap <= 0: whether that is so. Overwrites `scratch`.
  Stop judgeDirection(const Vector& p, Vector& scratch) const {
    A_.sweep(p, ApplyPass<Scalar>{{}, writable(scratch)});
    Kernels::dot(comm_, length_, readable(p), readable(scratch), &state()->norms[0]);
    const Scalar curvature = fetch(typename Node::execution_space(), &state()->norms[0]);
    return !isFinite(curvature) ? Stop::NonFinite : curvature > 0 ? Stop::Drifted : Stop::IndefiniteOperator;
  }

  const OperatorRef<Scalar, LO, GO, Node> A_;
  const RCP<const Preconditioner<Scalar, LO, GO, Node>> M_;
  const RCP<const Tpetra::Map<LO, GO, Node>> map_;
  const int length_;
  const Comm* const comm_;
  Weights<Scalar> weights_;

 private:
  DeviceArray<State, Node> state_{"Hedra::solver state", 1};
  DeviceArray<std::uint32_t, Node> upperHalves_;
  State seen_{};
};

}  // namespace Hedra::Detail
