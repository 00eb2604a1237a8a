#pragma once
/// \file
/// Dirichlet conditions on any operator.

#include "Hedra_Dirichlet.hpp"

namespace Hedra {

/// A square operator with its prescribed rows and columns replaced by those of `diagonal` times the identity: what
/// Dirichlet::applyToRowsAndColumns() makes of a matrix, for an operator that has no entries to change.
template <class Scalar = DefaultScalar, class LO = DefaultLocalOrdinal, class GO = DefaultGlobalOrdinal,
          class Node = DefaultNode>
class Constrained : public Operator<Scalar, LO, GO, Node> {
  using Base = Operator<Scalar, LO, GO, Node>;

 public:
  using typename Base::execution_space;
  using typename Base::multivector_type;
  using typename Base::vector_type;

  /// Collective.
  Constrained(const OperatorRef<Scalar, LO, GO, Node>& A, const Dirichlet<Scalar, LO, GO, Node>& conditions,
              Scalar diagonal = 1);

  /// Collective. Turns the right-hand side of the free problem into that of this one, with the values in g.
  void constrain(vector_type& b, const vector_type& g) const;

  bool hasTransposeApply() const override { return A_->hasTransposeApply(); }
  std::optional<std::uint64_t> revision() const override { return A_.revision(); }
  void refreshPreconditioners() const override { A_.refreshPreconditioners(); }
  bool copyDiagonalBlocks(multivector_type& blocks) const override;
  bool copyOffRankSums(vector_type& sums) const override;

 private:
  void multiply(const execution_space& exec, const multivector_type& X, multivector_type& Y, Teuchos::ETransp mode,
                Scalar alpha, Scalar beta) const override;

  OperatorRef<Scalar, LO, GO, Node> A_;
  Dirichlet<Scalar, LO, GO, Node> conditions_;
  Scalar diagonal_;
  mutable Detail::LazyVector<vector_type> operand_{"Hedra::constrained operand"},
      product_{"Hedra::constrained product"};
};

}  // namespace Hedra
