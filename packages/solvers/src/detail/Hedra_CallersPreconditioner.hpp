#pragma once
// The preconditioners of a Belos or Thyra program, which computes them itself, as one plain operator: the right one
// after the left one. Either may be null.

#include "Hedra_Operator.hpp"

namespace Hedra::Detail {

template <class Scalar, class LO, class GO, class Node>
class CallersPreconditioner final : public Operator<Scalar, LO, GO, Node> {
  using Base = Operator<Scalar, LO, GO, Node>;
  using Side = RCP<const Tpetra::Operator<Scalar, LO, GO, Node>>;

 public:
  CallersPreconditioner(const RCP<const typename Base::map_type>& map, Side left, Side right)
      : Base(map, map), left_(std::move(left)), right_(std::move(right)) {}

 private:
  void multiply(const typename Base::execution_space&, const typename Base::multivector_type& X,
                typename Base::multivector_type& Y, Teuchos::ETransp mode, Scalar alpha, Scalar beta) const override {
    if (left_.is_null() || right_.is_null()) return (left_.is_null() ? right_ : left_)->apply(X, Y, mode, alpha, beta);
    auto& between = between_.on(X.getMap(), X.getNumVectors());
    left_->apply(X, between);
    right_->apply(between, Y, mode, alpha, beta);
  }

  Side left_, right_;
  mutable LazyVector<typename Base::multivector_type> between_{"Hedra::between preconditioners"};
};

}  // namespace Hedra::Detail
