#pragma once
/// \file
/// Solving A x = b as a deck says.

#include "Hedra_Deck.hpp"
#include "Hedra_Operator.hpp"
#include "Hedra_Result.hpp"

namespace Hedra {

/// A Krylov method and a preconditioner for one square operator, both chosen by a deck. It sees refills by itself.
/// All calls that are not const are collective, and all work runs on the default execution-space instance.
template <class Scalar = DefaultScalar, class LO = DefaultLocalOrdinal, class GO = DefaultGlobalOrdinal,
          class Node = DefaultNode>
class Solver {
 public:
  using operator_ref = OperatorRef<Scalar, LO, GO, Node>;
  using multivector_type = Tpetra::MultiVector<Scalar, LO, GO, Node>;

  /// A mistake in the deck is an Error. Rank 0 prints warnings to standard error.
  explicit Solver(const operator_ref& A, const Deck& deck = {}) : Solver(A, deck, A) {}

  /// The deck's preconditioner is built from P, such as an assembled approximation of a matrix-free A.
  Solver(const operator_ref& A, const Deck& deck, const operator_ref& P);

  /// Any operator as the preconditioner, in place of the deck's. An Ifpack2::Preconditioner is computed by the solver.
  void setPreconditioner(const operator_ref& M);

  /// Vectors that A maps to zero; they are copied. Solutions are made orthogonal to them.
  void setNullSpace(const multivector_type& vectors);

  /// Local. A function that hears the residual history as it grows.
  void setMonitor(const Monitor& monitor);

  /// Improves the guess in x, for each column of b. It waits for the device. After its first call, the resident methods
  /// and preconditioners allocate nothing and copy no array between host and device. An operator that Hedra cannot stop
  /// on the device, such as a shell, may be applied a few times after convergence.
  [[nodiscard]] Result solve(const multivector_type& b, multivector_type& x, const Tolerances& tolerances = {});

  /// The settings in force, as a deck that gives them. It is silent on a preconditioner or null space of the caller's.
  Teuchos::ParameterList effectiveSettings() const;

  /// Whether the preconditioner is a StockPreconditioner, from Ifpack2 or MueLu, which may allocate and use the host.
  bool hasStockPreconditioner() const;

  /// The deck's keys that are known but do not apply, and its doubtful choices.
  const std::vector<std::string>& warnings() const;

 private:
  struct State;
  Detail::Owned<State> state_;
};

/// The keys of decks that Hedra itself acts on, with their defaults and descriptions: the solver's in the list itself,
/// and each resident preconditioner's in a sublist.
Teuchos::ParameterList validDeckKeys();

}  // namespace Hedra
