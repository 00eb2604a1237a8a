#include "detail/Hedra_MueLu.hpp"

#include <MueLu_CreateTpetraPreconditioner.hpp>
#include <MueLu_MasterList.hpp>
#include <Teuchos_XMLParameterListCoreHelpers.hpp>

#include "detail/Hedra_Collective.hpp"
#include "detail/Hedra_Instantiate.hpp"
#include "detail/Hedra_Versions.hpp"

namespace Hedra::Detail {
namespace {

// On several ranks, MueLu's direct coarse solve is wrong in Trilinos 13.2, and CG stalls. It is right in 16.1.
void avoidDirectCoarseSolve(Teuchos::ParameterList& parameters, int ranks) {
  if (HEDRA_TRILINOS_AT_LEAST(16, 1) || ranks == 1) return;
  if (parameters.isParameter("coarse: type") || parameters.isParameter("coarse: params")) return;
  parameters.set("coarse: type", "RELAXATION");
  parameters.sublist("coarse: params").set("relaxation: type", "Symmetric Gauss-Seidel").set("relaxation: sweeps", 4);
  parameters.get("coarse: max size", std::max(50, 2 * ranks));
}

// If MueLu reads the file itself, a bad one throws on rank 0 while the others wait for it.
void addKeysOfFile(Teuchos::ParameterList& parameters, const Comm& comm) {
  const std::string file = takeMueLuFile(parameters);
  if (!file.empty()) together(comm, [&] { Teuchos::updateParametersFromXmlFile(file, Teuchos::outArg(parameters)); });
}

}  // namespace

bool hasPlainMueLuKeys(const Teuchos::ParameterList& list) {
  const char* syntax = "parameterlist: syntax";
  return !list.isSublist("Hierarchy") && !list.isParameter("MueLu preconditioner") &&
         !(list.isType<std::string>(syntax) && list.get<std::string>(syntax) == "ml");
}

const Teuchos::ParameterList& mueLuKeys() { return *MueLu::MasterList::List(); }

std::string takeMueLuFile(Teuchos::ParameterList& list) {
  const char* key = "xml parameter file";
  if (!list.isType<std::string>(key)) return "";
  std::string file = list.get<std::string>(key);
  list.remove(key);
  return file;
}

template <class Scalar, class LO, class GO, class Node>
void buildOrReuseMueLu(const RCP<const Tpetra::CrsMatrix<Scalar, LO, GO, Node>>& A, Teuchos::ParameterList parameters,
                       RCP<Tpetra::Operator<Scalar, LO, GO, Node>>& hierarchy) {
  const auto matrix = Teuchos::rcp_const_cast<Tpetra::CrsMatrix<Scalar, LO, GO, Node>>(A);
  if (!hierarchy.is_null()) {
    return MueLu::ReuseTpetraPreconditioner(matrix,
                                            dynamic_cast<MueLu::TpetraOperator<Scalar, LO, GO, Node>&>(*hierarchy));
  }
  addKeysOfFile(parameters, *A->getComm());
  if (hasPlainMueLuKeys(parameters)) {
    parameters.get("verbosity", "none");
    parameters.get("reuse: type", "RP");
    avoidDirectCoarseSolve(parameters, A->getComm()->getSize());
  }
  hierarchy = MueLu::CreateTpetraPreconditioner(RCP<Tpetra::Operator<Scalar, LO, GO, Node>>(matrix), parameters);
}

#define HEDRA_INSTANCE(S, LO, GO, N)                                                                         \
  template void buildOrReuseMueLu(const RCP<const Tpetra::CrsMatrix<S, LO, GO, N>>&, Teuchos::ParameterList, \
                                  RCP<Tpetra::Operator<S, LO, GO, N>>&);
HEDRA_INSTANTIATE_SLGN
#undef HEDRA_INSTANCE

}  // namespace Hedra::Detail
