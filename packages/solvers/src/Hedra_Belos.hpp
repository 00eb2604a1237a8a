#pragma once
/// \file
/// The resident methods for programs that use Belos themselves.

#include <BelosSolverManager.hpp>
#include <BelosTpetraAdapter.hpp>

#include "Hedra_Solver.hpp"

namespace Hedra {

/// A resident method as a Belos::SolverManager, for any Tpetra operator and preconditioner. It takes the keys of a bare
/// deck, so it returns Belos::Converged on Hedra's terms: the recomputed residual, relative to the right-hand side
/// unless the list asks for another scaling. A left preconditioner is applied from the right, which has the same
/// spectrum. One of Hedra's is refreshed before each solve; another is used as it is.
template <class Scalar = DefaultScalar, class LO = DefaultLocalOrdinal, class GO = DefaultGlobalOrdinal,
          class Node = DefaultNode>
class BelosManager : public Belos::SolverManager<Scalar, Tpetra::MultiVector<Scalar, LO, GO, Node>,
                                                 Tpetra::Operator<Scalar, LO, GO, Node>> {
 public:
  using multivector_type = Tpetra::MultiVector<Scalar, LO, GO, Node>;
  using operator_type = Tpetra::Operator<Scalar, LO, GO, Node>;
  using manager_type = Belos::SolverManager<Scalar, multivector_type, operator_type>;
  using problem_type = Belos::LinearProblem<Scalar, multivector_type, operator_type>;

  /// `method` is a name such as "HEDRA CG".
  explicit BelosManager(std::string method) : method_(std::move(method)) {}

  /// The last solve in full.
  const Result& result() const { return result_; }

  /// \name The interface of Belos
  ///@{
  RCP<manager_type> clone() const override { return Teuchos::rcp(new BelosManager(method_)); }
  const problem_type& getProblem() const override { return *Detail::nonNull(problem_, "a Belos::LinearProblem"); }
  RCP<const Teuchos::ParameterList> getValidParameters() const override;
  RCP<const Teuchos::ParameterList> getCurrentParameters() const override { return Teuchos::parameterList(keys_); }
  Scalar achievedTol() const override {
    return result_.history.empty() ? 0 : static_cast<Scalar>(result_.history.back().residual);
  }
  int getNumIters() const override { return result_.iterations; }
  bool isLOADetected() const override { return result_.status == Status::Stagnation; }
  void setProblem(const RCP<problem_type>& problem) override { problem_ = problem; }
  void setParameters(const RCP<Teuchos::ParameterList>& parameters) override;
  void reset(Belos::ResetType) override {}
  Belos::ReturnType solve() override;
  std::string description() const override { return method_; }
  ///@}

 private:
  std::string method_;
  Teuchos::ParameterList keys_;
  RCP<problem_type> problem_;
  std::array<RCP<const operator_type>, 3> solved_;  // the operator and preconditioners that the solver was made for
  std::optional<Solver<Scalar, LO, GO, Node>> solver_;
  Tolerances tolerances_;
  Result result_;
};

/// Local. Adds "HEDRA CG", "HEDRA PIPELINED CG", "HEDRA GMRES", "HEDRA FLEXIBLE GMRES", "HEDRA BICGSTAB" and
/// "HEDRA RICHARDSON" to Belos::SolverFactory. Belos's own names keep their meaning.
template <class Scalar = DefaultScalar, class LO = DefaultLocalOrdinal, class GO = DefaultGlobalOrdinal,
          class Node = DefaultNode>
void registerWithBelos();

}  // namespace Hedra
