#pragma once
// One cycle of GMRES or flexible GMRES, preconditioned from the right; the frame restarts it. Iteration j is a sweep
// and two passes over the basis: 16 (j + 1) + 52 bytes a row, and the matrix.

#include "detail/Hedra_BasisKernels.hpp"
#include "detail/Hedra_Hessenberg.hpp"

namespace Hedra::Detail {

// w -= the combination. If z is given, it becomes the weighted w.
template <class Scalar>
struct Orthogonalise : MethodPass<Progress<Scalar>, Scalar, 1> {
  Scalar *w, *z;
  Weights<Scalar> weights;
  Hessenberg<Scalar> small;
  int j;

  struct Loaded {
    Scalar w, weight;
  };
  KOKKOS_FUNCTION Loaded load(std::size_t i) const { return {w[i], weights(i)}; }
  KOKKOS_FUNCTION Sums<Scalar, 1> store(std::size_t i, Loaded at, Scalar combination) const {
    const Scalar rest = at.w - combination;
    w[i] = rest;
    if (z != nullptr) z[i] = at.weight * rest;
    return {{rest * rest}};
  }
  KOKKOS_FUNCTION void finish(const Sums<Scalar, 1>& totals) const {
    small.extend(j, Math::sqrt(totals[0]), *this->state);
  }
};

// x = the weighted combination, plus x itself if it is kept.
template <class Scalar>
struct AddCombination : PassBase<Scalar, 0> {
  Scalar* x;
  Weights<Scalar> weights;
  bool keep;

  struct Loaded {
    Scalar x, weight;
  };
  KOKKOS_FUNCTION Loaded load(std::size_t i) const { return {keep ? x[i] : 0, weights(i)}; }
  KOKKOS_FUNCTION Sums<Scalar, 0> store(std::size_t i, Loaded at, Scalar combination) const {
    x[i] = at.x + at.weight * combination;
    return {};
  }
};

template <class Scalar, class LO, class GO, class Node>
class Gmres final : public ResidentMethod<Progress<Scalar>, Scalar, LO, GO, Node> {
  using Base = ResidentMethod<Progress<Scalar>, Scalar, LO, GO, Node>;
  using typename Base::Task;
  using typename Base::Vector;
  using Exec = typename Node::execution_space;

 public:
  Gmres(const System<Scalar, LO, GO, Node>& system, int restart, bool flexible)
      : Base(system),
        restart_(static_cast<int>(std::clamp<Tpetra::global_size_t>(this->map_->getGlobalNumElements(), 1, restart))),
        flexible_(flexible && this->separate()),
        storage_("Hedra::Hessenberg", Hessenberg<Scalar>::storageFor(restart_)),
        small_{restart_, storage_.data()},
        products_("Hedra::basis products", 2 * restart_),
        summed_("Hedra::basis products", 2 * restart_) {}

  Report improve(const Task& task) override {
    if (v_.empty()) allocate(task.r);
    const bool weighted = !this->separate() && !this->M_.is_null();
    this->start(task, std::min(task.budget, restart_), weighted ? &z_[0] : nullptr, nullptr);
    forEach<Node>("Hedra::start cycle", {}, 1, StartCycle<Scalar>{small_, task.norm / this->seen().scale});

    const Report report = this->iterate(task, [&](int j) {
      Vector& z = z_.empty() ? v_[j] : z_[flexible_ ? j : 0];
      if (this->separate()) this->precondition(v_[j], z);
      this->A_.sweep(
          z, ApplyPass<Scalar>{{{}, this->stopped()}, writable(v_[j + 1]), 1, 0, nullptr, small_.inverseNorms() + j});
      project(j);
      combine(
          "Hedra::orthogonalise", vTable_, j + 1,
          Orthogonalise<Scalar>{
              {{}, this->state()}, writable(v_[j + 1]), weighted ? writable(z) : nullptr, this->weights_, small_, j});
    });
    if (report.iterations > 0) correct(task.x, report.iterations);
    return report;
  }

 private:
  // The frame's residual, which is the same vector in every call, is the first of the basis.
  void allocate(Vector& r) {
    std::vector<Vector> v{r};
    for (int j = 0; j < restart_; ++j) v.push_back(this->vector("Hedra::GMRES basis"));
    z_.clear();
    for (int j = 0; j < (flexible_ ? restart_ : this->M_.is_null() ? 0 : 1); ++j)
      z_.push_back(this->vector("Hedra::GMRES M v"));
    vTable_ = tableOf(v);
    zTable_ = tableOf(z_);
    v_ = std::move(v);
  }

  static DeviceArray<std::uintptr_t, Node> tableOf(const std::vector<Vector>& vectors) {
    std::vector<std::uintptr_t> addresses;
    addresses.reserve(vectors.size());
    for (const Vector& v : vectors) addresses.push_back(reinterpret_cast<std::uintptr_t>(readable(v)));
    return toDevice<Node>("Hedra::GMRES addresses", addresses);
  }
  static const Scalar* const* pointers(const DeviceArray<std::uintptr_t, Node>& table) {
    return reinterpret_cast<const Scalar* const*>(table.data());
  }

  void project(int j) {
    using Products = BasisProducts<Scalar, isGpu<Exec>>;
    const bool alone = this->comm_ == nullptr;
    Scalar* products = alone ? products_.data() : summed_.data();
    const Products body(Exec(), pointers(vTable_), j + 1, this->length_, this->stopped(), products,
                        sharedPartials<Scalar, Node>(false));
    launchTeams("Hedra::basis products", Exec(), body.teams(), reductionScratchBytes<typename Products::Group>, body);
    if (!alone) {
      wait(Exec());
      for (const EventKind kind : {&Transfers::buffersToHost, &Transfers::buffersToDevice}) {
        if (isGpu<Exec>) note(kind, 2 * sizeof(Scalar) * (j + 1));
      }
      sumAcrossRanks(*this->comm_, MPI_SUM, products, 2 * (j + 1));
    }
    launchTeams("Hedra::project", Exec(), 1, 0, Project<Scalar>{{}, small_, products, j, this->stopped()});
  }

  template <class Pass>
  void combine(const char* label, const DeviceArray<std::uintptr_t, Node>& table, int vectors, const Pass& pass) {
    sweepRows<Node>(label, {}, this->comm_, this->length_,
                    BasisCombination<Scalar>{pointers(table), small_.coefficients(), vectors}, pass);
  }

  void correct(Vector& x, int count) {
    launchTeams("Hedra::back-substitute", Exec(), 1, 0, BackSubstitute<Scalar>{{}, small_, count, this->seen().scale});
    if (flexible_ || !this->separate()) {
      return combine("Hedra::correct", flexible_ ? zTable_ : vTable_, count,
                     AddCombination<Scalar>{{}, writable(x), this->weights_, true});
    }
    combine("Hedra::correct", vTable_, count, AddCombination<Scalar>{{}, writable(v_[count]), {}, false});
    this->M_->solve(v_[count], z_[0], nullptr);
    Base::Kernels::update({}, this->length_, writable(x), 1, readable(z_[0]), 1);
  }

  int restart_;
  bool flexible_;
  DeviceArray<Scalar, Node> storage_;
  Hessenberg<Scalar> small_;
  DeviceArray<Scalar, Node> products_;
  PinnedArray<Scalar, Node> summed_;
  std::vector<Vector> v_, z_;
  DeviceArray<std::uintptr_t, Node> vTable_, zTable_;
};

}  // namespace Hedra::Detail
