#include "Hedra_Jacobi.hpp"

#include "Hedra_DiagonalOperator.hpp"
#include "detail/Hedra_Diagonal.hpp"
#include "detail/Hedra_Instantiate.hpp"
#include "detail/Hedra_Keys.hpp"
#include "detail/Hedra_RelaxationKeys.hpp"
#include "detail/Hedra_Smoother.hpp"

namespace Hedra {

template <class Scalar, class LO, class GO, class Node>
struct Jacobi<Scalar, LO, GO, Node>::State {
  Detail::Smoother<Scalar, LO, GO, Node> smoother;
  Detail::DiagonalRule<Scalar> rule;
  bool l1 = false;
  Detail::LazyVector<vector_type> offRankSums{"Hedra::off-rank sums"};
  Detail::FirstBadRow<Node> zeros;
};

template <class Scalar, class LO, class GO, class Node>
Jacobi<Scalar, LO, GO, Node>::Jacobi(const source_type& A, const Teuchos::ParameterList& parameters)
    : Base(A), state_(Detail::makeOwned<State>()) {
  configure(parameters);
}

template <class Scalar, class LO, class GO, class Node>
Jacobi<Scalar, LO, GO, Node>::Jacobi(const vector_type& diagonal, const Teuchos::ParameterList& parameters)
    : Jacobi(DiagonalOperator<Scalar, LO, GO, Node>(diagonal), parameters) {}

template <class Scalar, class LO, class GO, class Node>
Teuchos::ParameterList Jacobi<Scalar, LO, GO, Node>::validParameters() {
  Teuchos::ParameterList list = Detail::relaxationKeys();
  list.set("relaxation: use l1", false, "Add half the magnitudes in other ranks' columns to the diagonal");
  list.set("relaxation: l1 eta", 1.5, "Do so where the diagonal is below this multiple of that half");
  list.set("relaxation: fix tiny diagonal entries", false,
           "Replace tiny entries of the diagonal, and do not fail on zeros");
  list.set("relaxation: min diagonal value", 0.0, "What counts as tiny, and replaces it; 0 is the machine's epsilon");
  return list;
}

template <class Scalar, class LO, class GO, class Node>
void Jacobi<Scalar, LO, GO, Node>::configure(const Teuchos::ParameterList& parameters) {
  const Teuchos::ParameterList list = Detail::withDefaults(parameters, validParameters(), "Hedra::Jacobi");
  const Detail::Relaxation relaxation(list);
  const auto tiny = static_cast<Scalar>(std::abs(list.get<double>("relaxation: min diagonal value")));
  const Scalar floor = tiny > 0 ? tiny : std::numeric_limits<Scalar>::epsilon();
  state_->smoother.steps.assign(relaxation.sweeps, {0, 1});
  state_->smoother.fromZero = relaxation.fromZero;
  state_->l1 = list.get<bool>("relaxation: use l1");
  state_->rule = {static_cast<Scalar>(relaxation.damping),
                  list.get<bool>("relaxation: fix tiny diagonal entries") ? floor : 0, nullptr,
                  static_cast<Scalar>(list.get<double>("relaxation: l1 eta"))};
}

template <class Scalar, class LO, class GO, class Node>
void Jacobi<Scalar, LO, GO, Node>::update() {
  vector_type& diagonal = state_->smoother.inverse.on(this->getDomainMap());
  Detail::copyBlocksOrExplain(this->source(), diagonal, "Jacobi");
  if (state_->l1) {
    vector_type& sums = state_->offRankSums.on(this->getDomainMap());
    if (!this->source().copyOffRankSums(sums)) {
      throw Error(
          "l1 Jacobi needs each row's entries in other ranks' columns, which the operator does not know. Give a "
          "shell their sums with setOffRankSums(), or turn \"relaxation: use l1\" off.");
    }
    state_->rule.offRankSums = Detail::readable(sums);
  }
  Detail::invertDiagonal(diagonal, state_->rule, state_->zeros, "Jacobi");
}

template <class Scalar, class LO, class GO, class Node>
auto Jacobi<Scalar, LO, GO, Node>::scaling() const -> const vector_type* {
  auto& smoother = state_->smoother;
  return smoother.steps.size() == 1 && smoother.fromZero ? &smoother.inverse.on(this->getDomainMap()) : nullptr;
}

template <class Scalar, class LO, class GO, class Node>
bool Jacobi<Scalar, LO, GO, Node>::readsStart() const {
  return !state_->smoother.fromZero;
}

template <class Scalar, class LO, class GO, class Node>
void Jacobi<Scalar, LO, GO, Node>::solve(const multivector_type& R, multivector_type& Z, const int* stopped) const {
  state_->smoother.run(this->source(), R, Z, stopped);
}

#define HEDRA_INSTANCE(S, LO, GO, N) template class Jacobi<S, LO, GO, N>;
HEDRA_INSTANTIATE_SLGN
#undef HEDRA_INSTANCE

}  // namespace Hedra
