#pragma once
/// \file
/// The Chebyshev preconditioner.

#include "Hedra_Preconditioner.hpp"

namespace Hedra {

/// A Chebyshev polynomial in the Jacobi-scaled operator, for a symmetric positive definite matrix or any such operator
/// that knows its diagonal. It takes the keys of Ifpack2::Chebyshev that validParameters() lists.
template <class Scalar = DefaultScalar, class LO = DefaultLocalOrdinal, class GO = DefaultGlobalOrdinal,
          class Node = DefaultNode>
class Chebyshev : public Preconditioner<Scalar, LO, GO, Node> {
  using Base = Preconditioner<Scalar, LO, GO, Node>;

 public:
  using typename Base::multivector_type;
  using typename Base::source_type;

  /// Collective.
  explicit Chebyshev(const source_type& A, const Teuchos::ParameterList& parameters = {});

  /// Its keys, with their defaults.
  static Teuchos::ParameterList validParameters();

  /// The largest eigenvalue that compute() used: the one given, or an estimate by power iteration from a fixed vector.
  Scalar largestEigenvalue() const;

  bool canStop() const override { return this->source().fusesPasses(); }
  void solve(const multivector_type& R, multivector_type& Z, const int* stopped) const override;

 private:
  void configure(const Teuchos::ParameterList& parameters) final;
  void update() override;
  bool readsStart() const override;

  struct State;
  Detail::Owned<State> state_;
};

}  // namespace Hedra
