#include "Hedra_Operator.hpp"

#include <Tpetra_CrsMatrix.hpp>

#include "detail/Hedra_CrsRows.hpp"
#include "detail/Hedra_Instantiate.hpp"
#include "detail/Hedra_Pointwise.hpp"
#include "detail/Hedra_VectorKernels.hpp"

namespace Hedra {

template <class Scalar, class LO, class GO, class Node>
Operator<Scalar, LO, GO, Node>::Operator(RCP<const map_type> domain, RCP<const map_type> range)
    : domain_(std::move(domain), "the operator's domain map"), range_(std::move(range), "the operator's range map") {
  Detail::requireInitialised("An operator");
  Detail::nonNull(range_.map(), "a range map");
  comm_ = Detail::nonNull(domain_.map(), "a domain map")->getComm();
  Detail::privateComm(*comm_);
}

template <class Scalar, class LO, class GO, class Node>
void Operator<Scalar, LO, GO, Node>::apply(const execution_space& exec, const multivector_type& X, multivector_type& Y,
                                           Teuchos::ETransp mode, Scalar alpha, Scalar beta) const {
  using namespace Detail;
  guarded(*comm_, [&] {
    const bool transposed = mode != Teuchos::NO_TRANS;
    if (transposed && !this->hasTransposeApply()) {
      throw Error("The transpose was asked of an operator that has none. Check hasTransposeApply() first.");
    }
    (transposed ? range_ : domain_).require(X.getMap(), "In apply(X, Y), X");
    (transposed ? domain_ : range_).require(Y.getMap(), "In apply(X, Y), Y");
    if (X.getNumVectors() != Y.getNumVectors()) {
      throw Error(text("apply(X, Y) needs as many columns in X as in Y, but X has ", X.getNumVectors(), " and Y has ",
                       Y.getNumVectors(), "."));
    }
    // An empty rank sees no overlap, so a copy must not change whether the operands' columns can travel together.
    const bool copyAligns = !X.isConstantStride() && Y.isConstantStride();
    if (!copyAligns && !overlap(X, Y)) return multiply(exec, X, Y, mode, alpha, beta);
    multivector_type& copy = unaliased_.on(X.getMap(), X.getNumVectors());
    for (std::size_t j = 0; j < X.getNumVectors(); ++j) {
      VectorKernels<Scalar, Node>::copy(exec, lengthOf(X), overwritable(copy, j), readable(X, j));
    }
    multiply(exec, copy, Y, mode, alpha, beta);
  });
}

template <class Scalar, class LO, class GO, class Node>
void Operator<Scalar, LO, GO, Node>::multiply(const execution_space& exec, const multivector_type& X,
                                              multivector_type& Y, Teuchos::ETransp, Scalar alpha, Scalar beta) const {
  for (std::size_t j = 0; j < X.getNumVectors(); ++j) {
    const Scalar* x = Detail::readable(X, j);
    Scalar* y = Detail::resultOf(Y, j, beta);
    sweep(exec, x, Detail::ApplyPass<Scalar>{{}, y, alpha, beta, y});
  }
}

template <class Scalar, class LO, class GO, class Node>
void Operator<Scalar, LO, GO, Node>::sweep(const execution_space&, const Scalar*,
                                           const Detail::SweepPass<Scalar>&) const {
  throw Error("A class derived from Hedra::Operator must override multiply() or sweep().");
}

template <class Scalar, class LO, class GO, class Node>
bool Operator<Scalar, LO, GO, Node>::copyDiagonalBlocks(multivector_type& blocks) const {
  return Detail::copyDiagonalBlocks(crsMatrix().get(), blocks);
}

template <class Scalar, class LO, class GO, class Node>
bool Operator<Scalar, LO, GO, Node>::copyOffRankSums(vector_type& sums) const {
  return Detail::copyOffRankSums(crsMatrix().get(), sums);
}

template <class Scalar, class LO, class GO, class Node>
void OperatorRef<Scalar, LO, GO, Node>::requireMaps() const {
  const auto* matrix = dynamic_cast<const typename operator_type::crs_matrix_type*>(any_.get());
  if (matrix != nullptr && matrix->getDomainMap().is_null()) Detail::requireFillComplete(*matrix);
}

template <class Scalar, class LO, class GO, class Node>
void OperatorRef<Scalar, LO, GO, Node>::requireUnmoved(const RCP<const typename operator_type::map_type>& map) const {
  if (own_ == nullptr) return;
  try {
    own_->domain_.require(map, "");
    own_->range_.require(map, "");
  } catch (const Error&) {
    throw Error("An operator was assigned one on other maps while in use. Make a new solver or preconditioner for it.");
  }
}

template <class Scalar, class LO, class GO, class Node>
auto OperatorRef<Scalar, LO, GO, Node>::crsMatrix() const -> RCP<const typename operator_type::crs_matrix_type> {
  if (own_ != nullptr) return own_->crsMatrix();
  return Teuchos::rcp_dynamic_cast<const typename operator_type::crs_matrix_type>(any_);
}

template <class Scalar, class LO, class GO, class Node>
bool OperatorRef<Scalar, LO, GO, Node>::copyDiagonalBlocks(typename operator_type::multivector_type& blocks) const {
  requireUnmoved(blocks.getMap());
  if (own_ != nullptr) return own_->copyDiagonalBlocks(blocks);
  if (Detail::copyDiagonalBlocks(crsMatrix().get(), blocks)) return true;
  const auto* rows = dynamic_cast<const Tpetra::RowMatrix<Scalar, LO, GO, Node>*>(any_.get());
  if (rows == nullptr || blocks.getNumVectors() != 1 || !rows->getRowMap()->isSameAs(*blocks.getMap())) return false;
  rows->getLocalDiagCopy(*blocks.getVectorNonConst(0));
  return true;
}

template <class Scalar, class LO, class GO, class Node>
bool OperatorRef<Scalar, LO, GO, Node>::copyOffRankSums(typename operator_type::vector_type& sums) const {
  requireUnmoved(sums.getMap());
  return own_ != nullptr ? own_->copyOffRankSums(sums) : Detail::copyOffRankSums(crsMatrix().get(), sums);
}

template <class Scalar, class LO, class GO, class Node>
void OperatorRef<Scalar, LO, GO, Node>::sweep(const typename operator_type::vector_type& x,
                                              const Detail::SweepPass<Scalar>& pass) const {
  using namespace Detail;
  requireUnmoved(x.getMap());
  if (fusesPasses()) return own_->sweep({}, readable(x), pass);
  auto& product = product_.on(any_->getRangeMap());
  any_->apply(x, product);
  std::visit(
      [&](const auto& chosen) {
        using Pass = WithProducts<std::decay_t<decltype(chosen)>>;
        runPointwise<Node>("Hedra::pass after apply", {}, reductionComm(*product.getMap()), lengthOf(product),
                           Pass{chosen, readable(product)});
      },
      pass);
}

#define HEDRA_INSTANCE(S, LO, GO, N)     \
  template class Operator<S, LO, GO, N>; \
  template class OperatorRef<S, LO, GO, N>;
HEDRA_INSTANTIATE_SLGN
#undef HEDRA_INSTANCE

}  // namespace Hedra
