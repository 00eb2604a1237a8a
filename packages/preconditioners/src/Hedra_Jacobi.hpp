#pragma once
/// \file
/// The Jacobi preconditioner.

#include "Hedra_Preconditioner.hpp"

namespace Hedra {

/// Damped or l1 Jacobi with any number of sweeps, for a matrix or any operator that knows its diagonal. It takes the
/// keys of Ifpack2::Relaxation that validParameters() lists. A zero diagonal is an error when it is computed.
template <class Scalar = DefaultScalar, class LO = DefaultLocalOrdinal, class GO = DefaultGlobalOrdinal,
          class Node = DefaultNode>
class Jacobi : public Preconditioner<Scalar, LO, GO, Node> {
  using Base = Preconditioner<Scalar, LO, GO, Node>;

 public:
  using typename Base::multivector_type;
  using typename Base::source_type;
  using typename Base::vector_type;

  /// Collective.
  explicit Jacobi(const source_type& A, const Teuchos::ParameterList& parameters = {});

  /// Collective. Divides by a vector, whose values it shares.
  explicit Jacobi(const vector_type& diagonal, const Teuchos::ParameterList& parameters = {});

  /// Its keys, with their defaults.
  static Teuchos::ParameterList validParameters();

  const vector_type* scaling() const override;
  bool canStop() const override { return scaling() != nullptr || this->source().fusesPasses(); }
  void solve(const multivector_type& R, multivector_type& Z, const int* stopped) const override;

 private:
  void configure(const Teuchos::ParameterList& parameters) final;
  void update() override;
  bool readsStart() const override;

  struct State;
  Detail::Owned<State> state_;
};

}  // namespace Hedra
