#pragma once
/// \file
/// A Jacobian without entries, for Jacobian-free Newton-Krylov.

#include "Hedra_Shell.hpp"

namespace Hedra {

/// J v = (F(u + h v) - F(u)) / h, with h = sqrt(epsilon) (1 + |u|) / |v| chosen on the device. A product is right to
/// about half the digits of Scalar, so ask a solver for no more than 1e-6 or so. Scale the unknowns to be of order one.
template <class Scalar = DefaultScalar, class LO = DefaultLocalOrdinal, class GO = DefaultGlobalOrdinal,
          class Node = DefaultNode>
class FiniteDifferenceJacobian : public Shell<Scalar, LO, GO, Node> {
  using Base = Shell<Scalar, LO, GO, Node>;

 public:
  using typename Base::map_type;
  using typename Base::vector_type;
  /// Overwrites f with F(u); collective.
  using residual_type = std::function<void(const vector_type& u, vector_type& f)>;

  /// Collective.
  FiniteDifferenceJacobian(const RCP<const map_type>& map, residual_type residual);

  /// Collective. Makes this the Jacobian at u, which is copied, and returns F(u).
  const vector_type& lineariseAt(const vector_type& u);

 private:
  struct State;
  explicit FiniteDifferenceJacobian(const std::shared_ptr<State>& state);

  std::shared_ptr<State> state_;
};

}  // namespace Hedra
