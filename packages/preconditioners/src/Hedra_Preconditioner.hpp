#pragma once
/// \file
/// The base of Hedra's preconditioners, and any operator as one.

#include <Ifpack2_Preconditioner.hpp>

#include "Hedra_Operator.hpp"

namespace Hedra {

/// An Ifpack2::Preconditioner that follows the operator it is built from, its source. apply() computes it if that has
/// not happened yet, or if Hedra has refilled the source since. A source that can change unseen (a shell, an adopted or
/// plain CrsMatrix, a vector) is taken as changed by refresh(), which Hedra's solvers call before every solve; under
/// another solver, call compute() after changing one. Calls that compute are collective.
template <class Scalar = DefaultScalar, class LO = DefaultLocalOrdinal, class GO = DefaultGlobalOrdinal,
          class Node = DefaultNode>
class Preconditioner : public Operator<Scalar, LO, GO, Node>, public Ifpack2::Preconditioner<Scalar, LO, GO, Node> {
  using Base = Operator<Scalar, LO, GO, Node>;

 public:
  using typename Base::execution_space;
  using typename Base::map_type;
  using typename Base::multivector_type;
  using typename Base::vector_type;
  using source_type = OperatorRef<Scalar, LO, GO, Node>;

  /// Computes it unless the source is known to be unchanged.
  void refresh();
  void refreshPreconditioners() const override { const_cast<Preconditioner*>(this)->refresh(); }

  /// Whether to keep what was computed first, whatever becomes of the source. compute() still computes.
  void setReuse(bool reuse) { reuse_ = reuse; }

  /// If the computed preconditioner only scales each entry, the factors; null otherwise. Solvers fuse them.
  virtual const vector_type* scaling() const { return nullptr; }

  /// Whether solve() does nothing once `stopped` is set.
  virtual bool canStop() const { return false; }

  /// For Hedra's solvers: Z = M R on the default instance, for a computed preconditioner and checked operands.
  /// `stopped`, if not null, is a flag on the device.
  virtual void solve(const multivector_type& R, multivector_type& Z, const int* stopped) const = 0;

  /// \name The interface of Ifpack2
  ///@{
  using Base::apply;
  void apply(const multivector_type& X, multivector_type& Y, Teuchos::ETransp mode = Teuchos::NO_TRANS,
             Scalar alpha = 1, Scalar beta = 0) const override {
    Base::apply(X, Y, mode, alpha, beta);
  }
  RCP<const map_type> getDomainMap() const override { return Base::getDomainMap(); }
  RCP<const map_type> getRangeMap() const override { return Base::getRangeMap(); }
  void setParameters(const Teuchos::ParameterList& parameters) override;
  void initialize() override;
  void compute() override;
  bool isInitialized() const override { return initialised_; }
  bool isComputed() const override { return computed_; }
  RCP<const Tpetra::RowMatrix<Scalar, LO, GO, Node>> getMatrix() const override;
  int getNumInitialize() const override { return initialisations_.calls; }
  int getNumCompute() const override { return computations_.calls; }
  int getNumApply() const override { return applications_.calls; }
  double getInitializeTime() const override { return initialisations_.seconds; }
  double getComputeTime() const override { return computations_.seconds; }
  double getApplyTime() const override { return applications_.seconds; }
  ///@}

 protected:
  /// Collective. The source must be square.
  explicit Preconditioner(const source_type& source);

  /// The operator that it is built from.
  const source_type& source() const { return source_; }

  /// Checks and takes parameters.
  virtual void configure(const Teuchos::ParameterList& parameters) = 0;
  /// The phase that depends on the structure alone.
  virtual void setUp() {}
  /// The numeric phase.
  virtual void update() = 0;
  /// A number that changes when compute() is due; none if that cannot be seen.
  virtual std::optional<std::uint64_t> sourceRevision() const { return source_.revision(); }
  /// Whether solve() starts from Z.
  virtual bool readsStart() const { return false; }

 private:
  struct Phase {
    int calls = 0;
    double seconds = 0;
  };

  void multiply(const execution_space& exec, const multivector_type& X, multivector_type& Y, Teuchos::ETransp mode,
                Scalar alpha, Scalar beta) const override;

  source_type source_;
  std::optional<std::uint64_t> revision_;
  bool initialised_ = false, computed_ = false, reuse_ = false;
  Phase initialisations_, computations_;
  mutable Phase applications_;
  mutable Detail::LazyVector<multivector_type> result_{"Hedra::preconditioned"};
};

/// Any operator M as a preconditioner for A. If M is itself an Ifpack2::Preconditioner, it is initialised and computed
/// again whenever its matrix may have changed.
template <class Scalar = DefaultScalar, class LO = DefaultLocalOrdinal, class GO = DefaultGlobalOrdinal,
          class Node = DefaultNode>
class OperatorPreconditioner : public Preconditioner<Scalar, LO, GO, Node> {
  using Base = Preconditioner<Scalar, LO, GO, Node>;

 public:
  using typename Base::multivector_type;
  using typename Base::source_type;

  /// Collective.
  OperatorPreconditioner(const source_type& M, const source_type& A);

  void solve(const multivector_type& R, multivector_type& Z, const int*) const override { inner_->apply(R, Z); }

 private:
  void configure(const Teuchos::ParameterList& parameters) override;
  void update() override;
  std::optional<std::uint64_t> sourceRevision() const override {
    return builtFromSource_ ? Base::sourceRevision() : std::nullopt;
  }

  source_type inner_;
  bool builtFromSource_;
};

}  // namespace Hedra
