#include "Hedra_StockPreconditioner.hpp"

#include <Ifpack2_Details_Factory.hpp>
#include <Tpetra_CrsMatrix.hpp>

#include "detail/Hedra_CrsRows.hpp"
#include "detail/Hedra_Diagonal.hpp"
#include "detail/Hedra_Instantiate.hpp"
#include "detail/Hedra_Keys.hpp"
#include "detail/Hedra_MueLu.hpp"

namespace Hedra {
namespace Detail {
namespace {

// Wherever Ifpack2 calls Amesos2, it throws unless there is a list of that name, be it empty.
void addListForAmesos2(const std::string& type, Teuchos::ParameterList& keys) {
  const auto word = [&](const std::string& key) {
    return keys.isType<std::string>(key) ? keys.get<std::string>(key) : "";
  };
  const bool callsAmesos2 = isOneOf(type, {"amesos2", "sparseblockrelaxation"}) ||
                            isOneOf(word("relaxation: container"), {"sparseamesos", "sparseamesos2"});
  if (callsAmesos2 && keys.name() != "Amesos2") keys.sublist("Amesos2");
  for (const std::string inner : subdomainSolverKeys) {
    if (keys.isSublist(inner + " parameters"))
      addListForAmesos2(word(inner + " name"), keys.sublist(inner + " parameters"));
  }
}

// These take local column i for the unknown of local row i.
template <class Matrix>
void requireOwnColumnsFirst(const Matrix& A, const std::string& type) {
  if (!isOneOf(type, {"ilut", "riluk", "schwarz", "muelu"})) return;
  requireOwnRows(A, type.c_str());
  together(*A.getComm(), [&] {
    if (localSize(*A.getRowMap()) == 0 || A.getColMap()->isLocallyFitted(*A.getRowMap())) return;
    throw Error(
        text(type, " needs a column map that starts with the rank's own rows, in their order, but that of rank ",
             A.getComm()->getRank(), " does not. Let Tpetra make the column map, and store every diagonal entry."));
  });
}

// Ifpack2 would divide by a zero diagonal, and the solve would end in NaN.
template <class Scalar, class LO, class GO, class Node>
void refuseZeroDiagonal(const OperatorRef<Scalar, LO, GO, Node>& A, const std::string& type,
                        const Teuchos::ParameterList& list) {
  if (!isOneOf(type, {"relaxation", "chebyshev", "diagonal"}) ||
      list.isParameter("relaxation: fix tiny diagonal entries") || list.isParameter("chebyshev: min diagonal value")) {
    return;
  }
  auto diagonal = workVector<Tpetra::Vector<Scalar, LO, GO, Node>>("Hedra::diagonal", A->getRangeMap());
  if (A.copyDiagonalBlocks(diagonal)) invertDiagonal(diagonal, {}, FirstBadRow<Node>(), ("Ifpack2's " + type).c_str());
}

}  // namespace
}  // namespace Detail

template <class Scalar, class LO, class GO, class Node>
StockPreconditioner<Scalar, LO, GO, Node>::StockPreconditioner(const source_type& A, std::string type,
                                                               const Teuchos::ParameterList& parameters)
    : Base(A), type_(std::move(type)), parameters_(parameters) {
  if (A.crsMatrix().is_null()) {
    throw Error(Detail::text("The preconditioner \"", type_, "\" needs the entries of a matrix, but the operator is ",
                             "matrix-free. Precondition from an assembled matrix, or choose Jacobi or Chebyshev."));
  }
  if (Detail::isOneOf(type_, {"muelu"}) && !HEDRA_ENABLE_MUELU) {
    throw Error("MueLu was asked for, but this Hedra was built without it. Build against a Trilinos that has MueLu.");
  }
}

template <class Scalar, class LO, class GO, class Node>
void StockPreconditioner<Scalar, LO, GO, Node>::setUp() {
  inner_ = Teuchos::null;
  used_ = false;
  matrix_ = this->source().crsMatrix();
  Detail::requireOwnColumnsFirst(*matrix_, type_);
  if (Detail::isOneOf(type_, {"muelu"})) return;
  const auto built = Ifpack2::Details::Factory<Scalar, LO, GO, Node>().create(type_, matrix_);
  // The list is a copy, as Ifpack2 writes its defaults into it.
  const bool readsDoubles = Detail::isOneOf(type_, {"fastic", "fastilu", "fastildl", "hypre"});
  Teuchos::ParameterList keys = readsDoubles ? parameters_ : Detail::withRealsAs<Scalar>(parameters_);
  Detail::addListForAmesos2(type_, keys);
  built->setParameters(keys);
  built->initialize();
  inner_ = built;
}

template <class Scalar, class LO, class GO, class Node>
void StockPreconditioner<Scalar, LO, GO, Node>::update() {
  using namespace Detail;
  if (matrix_.get() != this->source().crsMatrix().get()) setUp();
#if HEDRA_ENABLE_MUELU
  if (isOneOf(type_, {"muelu"})) return buildOrReuseMueLu(matrix_, parameters_, inner_);
#endif
  // The other kinds may copy values in initialize(), as additive Schwarz and block relaxation do.
  if (used_ && !isOneOf(type_, {"relaxation", "chebyshev", "diagonal", "ilut", "riluk"})) setUp();
  used_ = true;
  refuseZeroDiagonal(this->source(), type_, parameters_);
  const auto factor = [&] { dynamic_cast<Ifpack2::Preconditioner<Scalar, LO, GO, Node>&>(*inner_).compute(); };
  // These two factor each rank's block alone, so ranks can agree on one rank's zero pivot.
  if (isOneOf(type_, {"ilut", "riluk"})) return together(this->comm(), factor);
  factor();
}

#define HEDRA_INSTANCE(S, LO, GO, N) template class StockPreconditioner<S, LO, GO, N>;
HEDRA_INSTANTIATE_SLGN
#undef HEDRA_INSTANCE

}  // namespace Hedra
