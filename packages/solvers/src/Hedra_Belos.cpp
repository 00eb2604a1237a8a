#include "Hedra_Belos.hpp"

#include <BelosSolverFactory_Tpetra.hpp>
#include <Teuchos_DefaultSerialComm.hpp>

#include "Hedra_Preconditioner.hpp"
#include "detail/Hedra_CallersPreconditioner.hpp"
#include "detail/Hedra_Instantiate.hpp"
#include "detail/Hedra_Keys.hpp"
#include "detail/Hedra_Settings.hpp"

namespace Hedra {

template <class Scalar, class LO, class GO, class Node>
RCP<const Teuchos::ParameterList> BelosManager<Scalar, LO, GO, Node>::getValidParameters() const {
  return Teuchos::parameterList(Detail::ownKeys());
}

template <class Scalar, class LO, class GO, class Node>
void BelosManager<Scalar, LO, GO, Node>::setParameters(const RCP<Teuchos::ParameterList>& parameters) {
  Teuchos::ParameterList keys = keys_;
  if (!parameters.is_null()) keys.setParameters(*parameters);
  const Detail::Settings checked(Teuchos::ParameterList(keys).set("Solver Type", method_), method_,
                                 Teuchos::SerialComm<int>());
  tolerances_ = {checked.tolerance, checked.absoluteTolerance};
  // A new tolerance alone, as in inexact Newton, keeps the solver and its vectors.
  for (const std::string& key : Detail::keysOf(keys)) {
    const bool same = keys_.isParameter(key) && keys_.getEntry(key).getAny() == keys.getEntry(key).getAny();
    if (!same && key != "Convergence Tolerance" && key != "Absolute Tolerance") solver_.reset();
  }
  keys_ = keys;
}

template <class Scalar, class LO, class GO, class Node>
Belos::ReturnType BelosManager<Scalar, LO, GO, Node>::solve() {
  const problem_type& problem = getProblem();
  const std::array<RCP<const operator_type>, 3> wanted{problem.getOperator(), problem.getLeftPrec(),
                                                       problem.getRightPrec()};
  if (!solver_ || wanted != solved_) {
    const auto& [A, left, right] = wanted;
    Solver<Scalar, LO, GO, Node> solver(A, Teuchos::ParameterList(keys_).set("Solver Type", method_));
    const auto only = left.is_null() ? right : right.is_null() ? left : Teuchos::null;
    if (dynamic_cast<const Preconditioner<Scalar, LO, GO, Node>*>(only.get()) != nullptr) {
      solver.setPreconditioner(only);
    } else if (!left.is_null() || !right.is_null()) {
      solver.setPreconditioner(Detail::CallersPreconditioner<Scalar, LO, GO, Node>(A->getDomainMap(), left, right));
    }
    solver_ = std::move(solver);
    solved_ = wanted;
  }
  result_ = solver_->solve(*Detail::nonNull(problem.getRHS(), "a right-hand side"),
                           *Detail::nonNull(problem.getLHS(), "a solution"), tolerances_);
  return result_.converged() ? Belos::Converged : Belos::Unconverged;
}

template <class Scalar, class LO, class GO, class Node>
void registerWithBelos() {
  using Manager = BelosManager<Scalar, LO, GO, Node>;
  using Detail::Resident;
  for (const Resident method : {Resident::Cg, Resident::PipelinedCg, Resident::Gmres, Resident::FlexibleGmres,
                                Resident::BiCgStab, Resident::Richardson}) {
    Belos::SolverFactory<Scalar, typename Manager::multivector_type, typename Manager::operator_type>::registerSolver(
        belosNameOf(method), Teuchos::rcp(new Manager(belosNameOf(method))));
  }
}

#define HEDRA_INSTANCE(S, LO, GO, N)         \
  template class BelosManager<S, LO, GO, N>; \
  template void registerWithBelos<S, LO, GO, N>();
HEDRA_INSTANTIATE_SLGN
#undef HEDRA_INSTANCE

}  // namespace Hedra
