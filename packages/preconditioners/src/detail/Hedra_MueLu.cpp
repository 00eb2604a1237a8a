#include "detail/Hedra_MueLu.hpp"

#include <MueLu_CreateTpetraPreconditioner.hpp>

#include "detail/Hedra_Instantiate.hpp"

namespace Hedra::Detail {

template <class Scalar, class LO, class GO, class Node>
void buildOrReuseMueLu(const RCP<const Tpetra::CrsMatrix<Scalar, LO, GO, Node>>& A, Teuchos::ParameterList parameters,
                       RCP<Tpetra::Operator<Scalar, LO, GO, Node>>& hierarchy) {
  const auto matrix = Teuchos::rcp_const_cast<Tpetra::CrsMatrix<Scalar, LO, GO, Node>>(A);
  if (!hierarchy.is_null()) {
    return MueLu::ReuseTpetraPreconditioner(matrix,
                                            dynamic_cast<MueLu::TpetraOperator<Scalar, LO, GO, Node>&>(*hierarchy));
  }
  parameters.get("verbosity", "none");
  parameters.get("reuse: type", "RP");
  hierarchy = MueLu::CreateTpetraPreconditioner(RCP<Tpetra::Operator<Scalar, LO, GO, Node>>(matrix), parameters);
}

#define HEDRA_INSTANCE(S, LO, GO, N)                                                                         \
  template void buildOrReuseMueLu(const RCP<const Tpetra::CrsMatrix<S, LO, GO, N>>&, Teuchos::ParameterList, \
                                  RCP<Tpetra::Operator<S, LO, GO, N>>&);
HEDRA_INSTANTIATE_SLGN
#undef HEDRA_INSTANCE

}  // namespace Hedra::Detail
