// Any method of Belos's factory under Hedra's verdict. It solves for a correction, from zero and for a residual of norm
// one. Belos's ways of scaling its residual then agree, so none of them can stop it early.
#include <BelosSolverFactory_Tpetra.hpp>
#include <BelosTpetraAdapter.hpp>

#include "Hedra_VectorMath.hpp"
#include "detail/Hedra_Instantiate.hpp"
#include "detail/Hedra_Keys.hpp"
#include "detail/Hedra_Method.hpp"

namespace Hedra::Detail {
namespace {

// Tells a failure of the user's operator from one of the method, and counts applies, as Belos loses its count of
// iterations when it throws.
template <class Scalar, class LO, class GO, class Node>
struct WatchedOperator final : Tpetra::Operator<Scalar, LO, GO, Node> {
  using MultiVector = Tpetra::MultiVector<Scalar, LO, GO, Node>;

  explicit WatchedOperator(RCP<const Tpetra::Operator<Scalar, LO, GO, Node>> watched) : inner(std::move(watched)) {}
  RCP<const typename MultiVector::map_type> getDomainMap() const override { return inner->getDomainMap(); }
  RCP<const typename MultiVector::map_type> getRangeMap() const override { return inner->getRangeMap(); }
  bool hasTransposeApply() const override { return inner->hasTransposeApply(); }
  void apply(const MultiVector& X, MultiVector& Y, Teuchos::ETransp mode, Scalar alpha, Scalar beta) const override {
    inside = true;
    inner->apply(X, Y, mode, alpha, beta);
    inside = false;
    ++applies;
  }

  RCP<const Tpetra::Operator<Scalar, LO, GO, Node>> inner;
  mutable bool inside = false;
  mutable int applies = 0;
};

// Belos's LSQR and PCPG write their iterations to std::cout, whatever the verbosity.
class Silence {
 public:
  explicit Silence(bool wanted) : saved_(wanted ? std::cout.rdbuf(nullptr) : nullptr) {}
  Silence(const Silence&) = delete;
  Silence& operator=(const Silence&) = delete;
  ~Silence() {
    if (saved_ != nullptr) std::cout.rdbuf(saved_);
  }

 private:
  std::streambuf* saved_;
};

Stop stopFor(const std::string& message) {
  const auto has = [&](const char* words) { return message.find(words) != std::string::npos; };
  if (has("NaN")) return Stop::NonFinite;
  if (has("p^H*A*p") || has("p_Ap") || has("positive definite")) return Stop::IndefiniteOperator;
  return has("r^H*M*r") ? Stop::IndefinitePreconditioner : Stop::Breakdown;
}

template <class Scalar, class LO, class GO, class Node>
class StockMethod final : public Method<Scalar, LO, GO, Node> {
  using MultiVector = Tpetra::MultiVector<Scalar, LO, GO, Node>;
  using TpetraOperator = Tpetra::Operator<Scalar, LO, GO, Node>;
  using Watched = WatchedOperator<Scalar, LO, GO, Node>;
  using typename Method<Scalar, LO, GO, Node>::Task;
  using typename Method<Scalar, LO, GO, Node>::Vector;

 public:
  StockMethod(const System<Scalar, LO, GO, Node>& system, const Settings& settings)
      : name_(settings.stockMethod),
        valid_(*stockKeys(name_)),
        keys_(withRealsAs<Scalar>(settings.stockOnlyKeys)),
        A_(new Watched(system.A.rcp())),
        correction_(new Vector(system.A->getDomainMap())) {
    const auto rows = std::min<Tpetra::global_size_t>(system.A->getDomainMap()->getGlobalNumElements(), INT_MAX);
    const int blocks = std::clamp(static_cast<int>(rows), 1, settings.restart);
    setIfValid(keys_, "Num Blocks", blocks);
    if (const char* key = "Num Recycled Blocks";
        valid_.isParameter(key) && keys_.get(key, valid_.get<int>(key)) >= blocks) {
      throw Error(text(name_, " needs \"", key, "\", which is ", keys_.get<int>(key),
                       ", to be less than \"Num Blocks\" (", settings.restart, ") and the number of rows (", rows,
                       "). Lower it, or choose GMRES."));
    }
    setIfValid(keys_, "Maximum Restarts", settings.maxRestarts < 0 ? settings.maxIterations : settings.maxRestarts);
    setIfValid(keys_, "Verbosity", settings.verbosity);
    setIfValid(keys_, "Output Frequency", settings.outputFrequency > 0 ? settings.outputFrequency : -1);  // a divisor
    setIfValid(keys_, "Output Stream", settings.output);
    setIfValid(keys_, "Rel Mat Err", Scalar{0});
    if (name_ == "HYBRID BLOCK GMRES") keys_.get("Outer Solver", "Block Gmres");
    if (name_ == "LSQR" && (!system.A->hasTransposeApply() || !system.M.is_null())) {
      throw Error("LSQR needs the transpose of the operator, and takes no preconditioner. Choose another method.");
    }
    problem_.setOperator(A_);
    if (system.M.is_null()) return;
    M_ = Teuchos::rcp(new Watched(system.M));
    // For a symmetric method the side makes no difference, but each of Belos's looks on one side only.
    const bool leftOnly = name_ == "FIXED POINT" || name_ == "MINRES" || name_ == "PCPG";
    const bool rightOnly = name_.rfind("TPETRA CG", 0) == 0;
    (settings.leftSide || leftOnly) && !rightOnly ? problem_.setLeftPrec(M_) : problem_.setRightPrec(M_);
  }

  Report improve(const Task& task) override {
    const auto keys = Teuchos::parameterList(keys_);
    // The polynomial method only preconditions an outer one, whose list it accepts only once.
    const bool hasOuter = name_ == "HYBRID BLOCK GMRES";
    Teuchos::ParameterList& limits = hasOuter ? keys->sublist("Outer Solver Params") : *keys;
    limits.set(name_ == "LSQR" ? "Rel RHS Err" : "Convergence Tolerance", task.target / task.norm);
    limits.set("Maximum Iterations", task.budget);

    task.r.scale(1 / task.norm);
    correction_->putScalar(0);
    problem_.setProblem(correction_, Teuchos::rcpFromRef(task.r));
    if (manager_.is_null() || hasOuter) {
      // Belos 13 crashes if this key is in a manager's first list, beside DGKS.
      const auto first = Teuchos::parameterList(*keys);
      const bool heldBack = !hasOuter && first->remove("Orthogonalization Constant", false);
      manager_ = Belos::SolverFactory<Scalar, MultiVector, TpetraOperator>().create(name_, first);
      if (heldBack) manager_->setParameters(keys);
    } else {
      manager_->setParameters(keys);
    }
    manager_->setProblem(Teuchos::rcpFromRef(problem_));

    Report report{};
    A_->applies = 0;
    try {
      const Silence silence((name_ == "LSQR" || name_ == "PCPG") && keys_.get("Verbosity", 0) == 0);
      const bool converged = manager_->solve() == Belos::Converged;
      report.iterations = std::min(manager_->getNumIters(), task.budget);
      report.stop = converged ? Stop::Reached : report.iterations == task.budget ? Stop::Spent : Stop::Drifted;
    } catch (const std::exception& error) {
      const bool theirs = std::exchange(A_->inside, false) || (!M_.is_null() && std::exchange(M_->inside, false));
      if (theirs || A_->applies == 0) throw;
      report = {stopFor(error.what()), std::min(A_->applies, task.budget)};
      manager_ = Teuchos::null;
    }
    if (!std::isfinite(norm2(*correction_).value())) return {Stop::NonFinite, report.iterations};
    update(task.x, task.norm, *correction_, 1);
    return report;
  }

 private:
  template <class T>
  void setIfValid(Teuchos::ParameterList& keys, const char* key, const T& value) const {
    if (valid_.isParameter(key)) keys.get(key, value);
  }

  std::string name_;
  Teuchos::ParameterList valid_, keys_;
  RCP<Watched> A_, M_;
  RCP<Vector> correction_;
  Belos::LinearProblem<Scalar, MultiVector, TpetraOperator> problem_;
  RCP<Belos::SolverManager<Scalar, MultiVector, TpetraOperator>> manager_;
};

}  // namespace

template <class S, class LO, class GO, class N>
std::unique_ptr<Method<S, LO, GO, N>> makeStockMethod(const System<S, LO, GO, N>& system, const Settings& settings) {
  return std::make_unique<StockMethod<S, LO, GO, N>>(system, settings);
}

#define HEDRA_INSTANCE(S, LO, GO, N) \
  template std::unique_ptr<Method<S, LO, GO, N>> makeStockMethod(const System<S, LO, GO, N>&, const Settings&);
HEDRA_INSTANTIATE_SLGN
#undef HEDRA_INSTANCE

}  // namespace Hedra::Detail
