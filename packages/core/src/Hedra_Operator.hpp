#pragma once
/// \file
/// The base of Hedra's operators, and how any Tpetra operator is handed to Hedra.

#include <Tpetra_CrsMatrix_fwd.hpp>
#include <Tpetra_Operator.hpp>
#include <optional>

#include "detail/Hedra_SweepPasses.hpp"
#include "detail/Hedra_Vectors.hpp"

namespace Hedra {

/// A Tpetra::Operator that can also tell solvers and preconditioners what it knows about itself.
template <class Scalar = DefaultScalar, class LO = DefaultLocalOrdinal, class GO = DefaultGlobalOrdinal,
          class Node = DefaultNode>
class Operator : public virtual Tpetra::Operator<Scalar, LO, GO, Node> {
 public:
  using execution_space = typename Node::execution_space;
  using map_type = Tpetra::Map<LO, GO, Node>;
  using vector_type = Tpetra::Vector<Scalar, LO, GO, Node>;
  using multivector_type = Tpetra::MultiVector<Scalar, LO, GO, Node>;
  using crs_matrix_type = Tpetra::CrsMatrix<Scalar, LO, GO, Node>;

  ~Operator() override = default;

  RCP<const map_type> getDomainMap() const override { return domain_.map(); }
  RCP<const map_type> getRangeMap() const override { return range_.map(); }

  /// Collective. Y = alpha op(A) X + beta Y, on the default instance. A beta of zero overwrites Y, and X may be Y.
  /// On one rank it does not wait for the device.
  void apply(const multivector_type& X, multivector_type& Y, Teuchos::ETransp mode = Teuchos::NO_TRANS,
             Scalar alpha = 1, Scalar beta = 0) const override {
    apply(execution_space(), X, Y, mode, alpha, beta);
  }

  /// The same on an instance of the caller's, who orders it after whatever wrote X and the operator.
  void apply(const execution_space& exec, const multivector_type& X, multivector_type& Y,
             Teuchos::ETransp mode = Teuchos::NO_TRANS, Scalar alpha = 1, Scalar beta = 0) const;

  /// Collective. Row i of `blocks`, which has one column for each row of a block, receives row i's entries in its
  /// diagonal block; with one column that is the diagonal. Returns false if the operator does not know them.
  virtual bool copyDiagonalBlocks(multivector_type& blocks) const;

  /// Collective. For each row, the sum of the magnitudes of its entries in other ranks' columns. Returns false if the
  /// operator does not know them.
  virtual bool copyOffRankSums(vector_type& sums) const;

  /// Whether it is known to have no entry off the diagonal.
  virtual bool isDiagonal() const { return false; }

  /// A number that changes when the operator's values do; none if they can change unseen.
  virtual std::optional<std::uint64_t> revision() const { return std::nullopt; }

  /// Collective; for Hedra's solvers. Computes those of Hedra's preconditioners that it is made of and that may be
  /// stale.
  virtual void refreshPreconditioners() const {}

  /// The operator's entries; null if it is matrix-free.
  virtual RCP<const crs_matrix_type> crsMatrix() const { return Teuchos::null; }

  /// Whether sweep() may be called.
  virtual bool fusesPasses() const { return false; }

  /// Collective; for Hedra's solvers. Hands each row of A x to the pass while it is still in registers.
  virtual void sweep(const execution_space& exec, const Scalar* x, const Detail::SweepPass<Scalar>& pass) const;

  /// Collective; for Hedra's solvers. Runs the iterations in one kernel, or does nothing and returns false.
  virtual bool runAtOnce(const Detail::CgBatch<Scalar>&) const { return false; }

 protected:
  /// Collective.
  Operator(RCP<const map_type> domain, RCP<const map_type> range);
  Operator(const Operator&) = default;
  Operator& operator=(const Operator&) = default;

  /// apply() for operands that are checked and do not overlap. By default it sweeps each column.
  virtual void multiply(const execution_space& exec, const multivector_type& X, multivector_type& Y,
                        Teuchos::ETransp mode, Scalar alpha, Scalar beta) const;

  /// The domain map's communicator.
  const Comm& comm() const { return *comm_; }

 private:
  template <class, class, class, class>
  friend class OperatorRef;

  Detail::MapCheck<map_type> domain_, range_;
  RCP<const Comm> comm_;
  mutable Detail::LazyVector<multivector_type> unaliased_{"Hedra::copy of an aliased operand"};
};

/// How Hedra's objects hold any Tpetra::Operator. It converts from an RCP, which it shares; from a temporary, which it
/// takes over; and from a named object, which must then outlive it.
template <class Scalar = DefaultScalar, class LO = DefaultLocalOrdinal, class GO = DefaultGlobalOrdinal,
          class Node = DefaultNode>
class OperatorRef {
 public:
  using tpetra_operator_type = Tpetra::Operator<Scalar, LO, GO, Node>;
  using operator_type = Operator<Scalar, LO, GO, Node>;

  /// Shares an operator.
  template <class Derived, std::enable_if_t<std::is_base_of_v<tpetra_operator_type, Derived>, int> = 0>
  OperatorRef(const RCP<Derived>& shared)
      : any_(Detail::nonNull(shared, "an operator")), own_(dynamic_cast<const operator_type*>(any_.get())) {
    requireMaps();
  }

  /// Refers to a named operator.
  OperatorRef(const tpetra_operator_type& named) : OperatorRef(Teuchos::rcpFromRef(named)) {}

  /// Takes over a temporary operator.
  template <class Derived, std::enable_if_t<std::is_base_of_v<tpetra_operator_type, Derived>, int> = 0>
  // NOLINTNEXTLINE(bugprone-forwarding-reference-overload): only rvalues derive from an operator.
  OperatorRef(Derived&& temporary) : OperatorRef(Teuchos::rcp(new Derived(std::forward<Derived>(temporary)))) {}

  const tpetra_operator_type& operator*() const { return *any_; }
  const tpetra_operator_type* operator->() const { return any_.get(); }

  /// The operator as Trilinos takes it.
  const RCP<const tpetra_operator_type>& rcp() const { return any_; }

  /// The operator if it is one of Hedra's; null otherwise.
  const operator_type* asHedra() const { return own_; }

  /// \name As in Operator, for plain Tpetra operators and matrices too
  ///@{
  bool copyDiagonalBlocks(typename operator_type::multivector_type& blocks) const;
  bool copyOffRankSums(typename operator_type::vector_type& sums) const;
  std::optional<std::uint64_t> revision() const { return own_ != nullptr ? own_->revision() : std::nullopt; }
  RCP<const typename operator_type::crs_matrix_type> crsMatrix() const;
  void refreshPreconditioners() const {
    if (own_ != nullptr) own_->refreshPreconditioners();
  }
  bool isDiagonal() const { return own_ != nullptr && own_->isDiagonal(); }
  bool fusesPasses() const { return own_ != nullptr && own_->fusesPasses(); }
  ///@}

  /// Collective; for Hedra's solvers. As Operator::sweep on the default instance; an operator that cannot fuse is
  /// applied first.
  void sweep(const typename operator_type::vector_type& x, const Detail::SweepPass<Scalar>& pass) const;

  /// Local; for Hedra's solvers. Throws unless a square operator is still on this map, which assignment can change.
  void requireUnmoved(const RCP<const typename operator_type::map_type>& map) const;

 private:
  void requireMaps() const;

  RCP<const tpetra_operator_type> any_;
  const operator_type* own_;
  mutable Detail::LazyVector<typename operator_type::vector_type> product_{"Hedra::product"};
};

}  // namespace Hedra
