#include "Hedra_Preconditioner.hpp"

#include <Tpetra_CrsMatrix.hpp>

#include "Hedra_Ordering.hpp"
#include "detail/Hedra_Instantiate.hpp"
#include "detail/Hedra_Keys.hpp"
#include "detail/Hedra_VectorKernels.hpp"

namespace Hedra {
namespace Detail {
namespace {

template <class Phase, class Work>
void timed(Phase& phase, const Work& work) {
  const Kokkos::Timer timer;
  work();
  ++phase.calls;
  phase.seconds += timer.seconds();
}

template <class Scalar, class LO, class GO, class Node>
auto* asIfpack2(const OperatorRef<Scalar, LO, GO, Node>& M) {
  using Ifpack2Type = Ifpack2::Preconditioner<Scalar, LO, GO, Node>;
  return const_cast<Ifpack2Type*>(dynamic_cast<const Ifpack2Type*>(&*M));
}

}  // namespace
}  // namespace Detail

template <class Scalar, class LO, class GO, class Node>
Preconditioner<Scalar, LO, GO, Node>::Preconditioner(const source_type& source)
    : Base(source->getRangeMap(), source->getDomainMap()), source_(source) {
  Detail::together(this->comm(), [&] {
    Detail::requireMap(*source->getRangeMap(), *source->getDomainMap(),
                       "The range of an operator that is preconditioned", "its domain map");
  });
}

template <class Scalar, class LO, class GO, class Node>
void Preconditioner<Scalar, LO, GO, Node>::setParameters(const Teuchos::ParameterList& parameters) {
  configure(parameters);
  initialised_ = computed_ = false;
}

template <class Scalar, class LO, class GO, class Node>
void Preconditioner<Scalar, LO, GO, Node>::initialize() {
  initialised_ = computed_ = false;
  Detail::timed(initialisations_, [&] { Detail::guarded(this->comm(), [&] { setUp(); }); });
  initialised_ = true;
}

template <class Scalar, class LO, class GO, class Node>
void Preconditioner<Scalar, LO, GO, Node>::compute() {
  Detail::guarded(this->comm(), [&] { source_.requireUnmoved(getDomainMap()); });
  if (!initialised_) initialize();
  computed_ = false;
  Detail::timed(computations_, [&] { Detail::guarded(this->comm(), [&] { update(); }); });
  revision_ = sourceRevision();
  computed_ = true;
}

template <class Scalar, class LO, class GO, class Node>
void Preconditioner<Scalar, LO, GO, Node>::refresh() {
  const bool changed = !revision_ || revision_ != sourceRevision();
  if (Detail::onAnyRank(this->comm(), !computed_ || (changed && !reuse_))) compute();
}

template <class Scalar, class LO, class GO, class Node>
RCP<const Tpetra::RowMatrix<Scalar, LO, GO, Node>> Preconditioner<Scalar, LO, GO, Node>::getMatrix() const {
  return source_.crsMatrix();
}

template <class Scalar, class LO, class GO, class Node>
void Preconditioner<Scalar, LO, GO, Node>::multiply(const execution_space& exec, const multivector_type& X,
                                                    multivector_type& Y, Teuchos::ETransp, Scalar alpha,
                                                    Scalar beta) const {
  using Kernels = Detail::VectorKernels<Scalar, Node>;
  Detail::onDefaultInstance(exec, [&] {
    if (!computed_ || (revision_ != sourceRevision() && !reuse_)) const_cast<Preconditioner*>(this)->compute();
    Detail::timed(applications_, [&] {
      if (alpha == 1 && beta == 0) return solve(X, Y, nullptr);
      multivector_type& Z = result_.on(Y.getMap(), Y.getNumVectors());
      for (std::size_t j = 0; readsStart() && j < Y.getNumVectors(); ++j) {
        Kernels::copy({}, Detail::lengthOf(Y), Detail::writable(Z, j), Detail::readable(Y, j));
      }
      solve(X, Z, nullptr);
      for (std::size_t j = 0; j < Y.getNumVectors(); ++j) {
        Kernels::update({}, Detail::lengthOf(Y), Detail::writable(Y, j), alpha, Detail::readable(Z, j), beta);
      }
    });
  });
}

template <class Scalar, class LO, class GO, class Node>
OperatorPreconditioner<Scalar, LO, GO, Node>::OperatorPreconditioner(const source_type& M, const source_type& A)
    : Base(A),
      inner_(M),
      builtFromSource_(Detail::asIfpack2(M) != nullptr &&
                       Detail::asIfpack2(M)->getMatrix().get() == A.crsMatrix().get()) {
  // Ifpack2's own may have no maps before they are computed, and then those of their rank's block alone.
  if (Detail::asIfpack2(M) != nullptr) return;
  Detail::together(this->comm(), [&] {
    Detail::requireMap(*M->getDomainMap(), *A->getRangeMap(), "A preconditioner", "the operator's map");
  });
}

template <class Scalar, class LO, class GO, class Node>
void OperatorPreconditioner<Scalar, LO, GO, Node>::configure(const Teuchos::ParameterList& parameters) {
  Detail::withDefaults(parameters, {}, "Hedra::OperatorPreconditioner");
}

template <class Scalar, class LO, class GO, class Node>
void OperatorPreconditioner<Scalar, LO, GO, Node>::update() {
  auto* built = Detail::asIfpack2(inner_);
  if (built == nullptr) return inner_.refreshPreconditioners();
  // Some kinds, such as additive Schwarz with overlap, copy values in initialize().
  built->initialize();
  built->compute();
}

#define HEDRA_INSTANCE(S, LO, GO, N)           \
  template class Preconditioner<S, LO, GO, N>; \
  template class OperatorPreconditioner<S, LO, GO, N>;
HEDRA_INSTANTIATE_SLGN
#undef HEDRA_INSTANCE

}  // namespace Hedra
