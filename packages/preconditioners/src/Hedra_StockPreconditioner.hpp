#pragma once
/// \file
/// The way into Ifpack2 and MueLu.

#include "Hedra_Preconditioner.hpp"

namespace Hedra {

/// Any preconditioner of Ifpack2's factory, or "MueLu" where Trilinos has it, on an assembled matrix. After a refill it
/// redoes the numeric phase alone where that is enough, and is built afresh otherwise. MueLu keeps its transfer
/// operators unless its key "reuse: type" says otherwise. These may allocate, and may work on the host.
template <class Scalar = DefaultScalar, class LO = DefaultLocalOrdinal, class GO = DefaultGlobalOrdinal,
          class Node = DefaultNode>
class StockPreconditioner : public Preconditioner<Scalar, LO, GO, Node> {
  using Base = Preconditioner<Scalar, LO, GO, Node>;

 public:
  using typename Base::multivector_type;
  using typename Base::source_type;

  /// Collective. `type` is a name such as "ILUT", "RILUK", "SCHWARZ" or "MueLu". A matrix-free A is refused.
  StockPreconditioner(const source_type& A, std::string type, const Teuchos::ParameterList& parameters = {});

  void solve(const multivector_type& R, multivector_type& Z, const int*) const override { inner_->apply(R, Z); }

 private:
  void configure(const Teuchos::ParameterList& parameters) final { parameters_ = parameters; }
  void setUp() override;
  void update() override;
  bool readsStart() const override { return true; }

  std::string type_;
  Teuchos::ParameterList parameters_;
  RCP<Tpetra::Operator<Scalar, LO, GO, Node>> inner_;
  RCP<const Tpetra::CrsMatrix<Scalar, LO, GO, Node>> matrix_;
  bool used_ = false;
};

}  // namespace Hedra
