#include "detail/Hedra_Frame.hpp"

#include <BelosTypes.hpp>
#include <iomanip>

#include "detail/Hedra_Instantiate.hpp"
#include "detail/Hedra_Pointwise.hpp"
#include "detail/Hedra_VectorKernels.hpp"

namespace Hedra::Detail {

// Takes the norm of b and sets r to b. If x is zero, that is the residual, and the flag spares the first product.
template <class Scalar>
struct StartPass : PassBase<Scalar, 4> {
  const Scalar *b, *x;
  Scalar *r, *norm;
  int* xIsZero;

  struct Loaded {
    Scalar b, x;
  };
  KOKKOS_FUNCTION Loaded load(int i) const { return {b[i], x[i]}; }
  KOKKOS_FUNCTION Sums<Scalar, 4> store(int i, Loaded at) const {
    r[i] = at.b;
    const auto squares = Squares<Scalar>::of(at.b);
    return {{squares[0], squares[1], squares[2], Math::fabs(at.x)}};
  }
  KOKKOS_FUNCTION void finish(const Sums<Scalar, 4>& totals) const {
    *norm = Squares<Scalar>::norm({{totals[0], totals[1], totals[2]}});
    *xIsZero = totals[3] == 0 ? 1 : 0;
  }
};

// The solve for one right-hand side.
template <class Scalar, class LO, class GO, class Node>
class Frame<Scalar, LO, GO, Node>::Column {
  using Kernels = VectorKernels<Scalar, Node>;

 public:
  Column(Frame& frame, int index, const Scalar* b, Vector& x, const std::vector<Vector>& nullSpace,
         const Monitor& monitor)
      : frame_(frame),
        settings_(frame.settings_),
        index_(index),
        b_(b),
        x_(x),
        nullSpace_(nullSpace),
        monitor_(monitor) {}

  Outcome solve(double relative, double absolute) {
    projectOut(nullSpace_, x_);
    runPointwise<Node>(
        "Hedra::start solve", {}, reductionComm(*x_.getMap()), lengthOf(x_),
        StartPass<Scalar>{
            {}, b_, readable(x_), overwritable(frame_.r_), frame_.norms_.data() + ofB, frame_.xIsZero_.data()});
    measure(frame_.xIsZero_.data());
    // Relative to a zero b, only a zero residual will do.
    if (norms_[ofB] == 0 && norms_[ofR] > absolute && settings_.scaling == Scaling::RightHandSide) {
      Kernels::fill({}, lengthOf(x_), writable(x_), 0);
      measure();
    }
    scale_ = settings_.scaling == Scaling::None ? 1 : norms_[settings_.scaling == Scaling::RightHandSide ? ofB : ofR];
    target_ = std::max(relative * scale_, absolute);
    note(0, norms_[ofR]);
    outcome_.status = iterate();
    outcome_.residualNorm = norms_[ofR];
    outcome_.relativeResidual = norms_[ofR] == 0 ? 0 : static_cast<double>(norms_[ofR]) / norms_[ofB];
    if (prints(Belos::FinalSummary)) *settings_.output << settings_.methodName() << ": " << outcome_ << '\n';
    return std::move(outcome_);
  }

 private:
  enum Norm { ofB, ofR, ofSolvablePart };

  Status iterate() {
    constexpr int patience = 3;
    const bool restarts = settings_.resident == Resident::Gmres || settings_.resident == Resident::FlexibleGmres;
    const std::int64_t cycles = settings_.maxRestarts < 0 ? INT_MAX : settings_.maxRestarts + std::int64_t{1};
    const int limit = static_cast<int>(std::min<std::int64_t>(settings_.maxIterations, cycles * settings_.restart));
    double best = norms_[ofR], aim = 1;
    int fruitless = 0;
    for (Stop last = Stop::Running;;) {
      if (!std::isfinite(norms_[ofR]) || !std::isfinite(norms_[ofB])) return Status::NonFinite;
      if (norms_[ofR] <= target_) return Status::Converged;
      if (last == Stop::NonFinite) return Status::NonFinite;
      if (last == Stop::IndefiniteOperator) return Status::IndefiniteOperator;
      if (last == Stop::IndefinitePreconditioner) return Status::IndefinitePreconditioner;
      const double unreachable =
          std::sqrt(std::max(0.0, 1 - std::pow(norms_[ofSolvablePart] / norms_[ofR], 2))) * norms_[ofR];
      if (unreachable > target_ && norms_[ofSolvablePart] <= target_) return Status::Inconsistent;
      if (fruitless == patience || norms_[ofSolvablePart] == 0)
        return last == Stop::Breakdown ? Status::Breakdown : Status::Stagnation;
      if (outcome_.iterations >= limit) return levelledOff() ? Status::Stagnation : Status::IterationLimit;

      // A method whose own estimate met the target, where the true residual did not, must aim lower.
      if (last == Stop::Reached) aim /= 2;
      const int before = outcome_.iterations;
      const Report report =
          frame_.method_->improve({frame_.r_, x_, norms_[ofSolvablePart], static_cast<Scalar>(aim * target_),
                                   limit - before, [&](int k, double norm) { note(before + k, norm); }});
      last = report.stop;
      outcome_.iterations += report.iterations;
      projectOut(nullSpace_, x_);
      measure();
      if (outcome_.history.back().iteration < outcome_.iterations) note(outcome_.iterations, norms_[ofR]);
      outcome_.history.back().residual = scaled(norms_[ofR]);

      // Restarted GMRES may creep for many cycles and then converge; a fresh start of anything else must gain more.
      const double enough = restarts && last == Stop::Spent ? 1 - 1e-9 : 0.9;
      fruitless = norms_[ofR] < enough * best ? 0 : fruitless + 1;
      best = std::min<double>(best, norms_[ofR]);
    }
  }

  // Whether the second half of a long history gained less than a thousandth.
  bool levelledOff() const {
    const auto& history = outcome_.history;
    const double ratio = history.back().residual / history[history.size() / 2].residual;
    return history.size() > 100 && ratio > 0.999 && ratio < 1.001;
  }

  // CG cannot reduce the residual's part in the null space, so it is not shown that part. For another method the
  // operator need not be symmetric, and its null space says nothing about its range.
  void measure(const int* known = nullptr) {
    Vector& r = frame_.r_;
    const Comm* comm = reductionComm(*r.getMap());
    frame_.system_.A.sweep(x_, ApplyPass<Scalar>{{{}, known}, writable(r), -1, 1, b_});
    Kernels::norm(comm, lengthOf(r), readable(r), frame_.norms_.data() + ofR);
    const bool projects = !nullSpace_.empty() && settings_.stockMethod.find(" CG") != std::string::npos;
    if (projects) {
      projectOut(nullSpace_, r);
      Kernels::norm(comm, lengthOf(r), readable(r), frame_.norms_.data() + ofSolvablePart);
    }
    fetch(typename Node::execution_space(), frame_.norms_.data(), norms_.data(), norms_.size());
    if (!projects) norms_[ofSolvablePart] = norms_[ofR];
  }

  double scaled(double norm) const { return norm == 0 ? 0 : norm / scale_; }

  bool prints(int mask) const {
    return (settings_.verbosity & mask) != 0 && settings_.resident && x_.getMap()->getComm()->getRank() == 0;
  }

  void note(int iteration, double norm) {
    const Sample& sample = outcome_.history.emplace_back(Sample{iteration, scaled(norm)});
    if (monitor_) monitor_(index_, sample);
    if (prints(Belos::IterationDetails | Belos::StatusTestDetails) && settings_.outputFrequency > 0 &&
        iteration % settings_.outputFrequency == 0) {
      *settings_.output << text(settings_.methodName(), ": iteration ", std::setw(5), iteration, ", residual ",
                                std::scientific, std::setprecision(3), sample.residual, "\n");
    }
  }

  Frame& frame_;
  const Settings& settings_;
  int index_;
  const Scalar* b_;
  Vector& x_;
  const std::vector<Vector>& nullSpace_;
  const Monitor& monitor_;
  std::array<Scalar, 3> norms_{};
  double scale_ = 1, target_ = 0;
  Outcome outcome_;
};

template <class Scalar, class LO, class GO, class Node>
Frame<Scalar, LO, GO, Node>::Frame(const System<Scalar, LO, GO, Node>& system, const Settings& settings)
    : system_(system),
      settings_(settings),
      map_(system.A->getDomainMap(), "the operator's map"),
      method_(settings.resident ? makeResidentMethod(system, settings) : makeStockMethod(system, settings)),
      r_(workVector<Vector>("Hedra::residual", map_.map())) {}

template <class Scalar, class LO, class GO, class Node>
void Frame<Scalar, LO, GO, Node>::checkOperands(const MultiVector& B, const MultiVector& X) const {
  together(*map_.map()->getComm(), [&] {
    map_.require(B.getMap(), "In solve(b, x), b");
    map_.require(X.getMap(), "In solve(b, x), x");
    if (B.getNumVectors() != X.getNumVectors()) {
      throw Error(text("solve(b, x) needs as many columns in b as in x, but b has ", B.getNumVectors(), " and x has ",
                       X.getNumVectors(), "."));
    }
  });
}

template <class Scalar, class LO, class GO, class Node>
Result Frame<Scalar, LO, GO, Node>::solve(const MultiVector& B, MultiVector& X, const Tolerances& tolerances,
                                          const std::vector<Vector>& nullSpace, const Monitor& monitor) {
  using Kernels = VectorKernels<Scalar, Node>;
  const double relative = tolerances.relative.value_or(settings_.tolerance),
               absolute = tolerances.absolute.value_or(settings_.absoluteTolerance);
  if (!(relative >= 0 && absolute >= 0 && std::isfinite(relative + absolute))) {
    throw Error(text("Tolerances must be finite and not negative, but are ", relative, " and ", absolute, "."));
  }
  if (!system_.M.is_null()) system_.M->refresh();
  method_->prepare();

  const int length = lengthOf(X), count = static_cast<int>(X.getNumVectors());
  const MultiVector* rightHandSides = &B;
  if (overlap(B, X)) {
    MultiVector& copy = unaliased_.on(map_.map(), count);
    for (int j = 0; j < count; ++j) Kernels::copy({}, length, writable(copy, j), readable(B, j));
    rightHandSides = &copy;
  }
  Result result;
  auto* whole = dynamic_cast<Vector*>(&X);
  for (int j = 0; j < count; ++j) {
    Vector& x = whole != nullptr ? *whole : x_.on(map_.map());
    if (whole == nullptr) Kernels::copy({}, length, writable(x), readable(X, j));
    result.columns.push_back(
        Column(*this, j, readable(*rightHandSides, j), x, nullSpace, monitor).solve(relative, absolute));
    if (whole == nullptr) Kernels::copy({}, length, writable(X, j), readable(x));
  }
  const auto worst =
      std::max_element(result.columns.begin(), result.columns.end(), [](const Outcome& a, const Outcome& b) {
        return a.status != b.status ? a.status < b.status : a.relativeResidual < b.relativeResidual;
      });
  if (count > 0) static_cast<Outcome&>(result) = *worst;
  for (const Outcome& column : result.columns) result.iterations = std::max(result.iterations, column.iterations);
  result.method = settings_.methodName();
  result.whyStock = settings_.whyStock;
  return result;
}

#define HEDRA_INSTANCE(S, LO, GO, N) template class Frame<S, LO, GO, N>;
HEDRA_INSTANTIATE_SLGN
#undef HEDRA_INSTANCE

}  // namespace Hedra::Detail
