#pragma once
/// \file
/// The node-block Jacobi preconditioner.

#include "Hedra_Preconditioner.hpp"

namespace Hedra {

/// Jacobi with the dense diagonal blocks of consecutive rows, such as a node's unknowns, for a matrix or any operator
/// that knows those blocks. It takes the keys of Ifpack2::BlockRelaxation that validParameters() lists; as there, a
/// negative "partitioner: local parts" is the size of a block. A singular block is an error when it is computed.
template <class Scalar = DefaultScalar, class LO = DefaultLocalOrdinal, class GO = DefaultGlobalOrdinal,
          class Node = DefaultNode>
class BlockJacobi : public Preconditioner<Scalar, LO, GO, Node> {
  using Base = Preconditioner<Scalar, LO, GO, Node>;

 public:
  using typename Base::multivector_type;
  using typename Base::source_type;

  static constexpr int largestBlock = 16;  ///< The most rows in a block.

  /// Collective.
  BlockJacobi(const source_type& A, const Teuchos::ParameterList& parameters);

  /// Collective. One sweep with blocks of a size.
  BlockJacobi(const source_type& A, int blockSize);

  /// Its keys, with their defaults.
  static Teuchos::ParameterList validParameters();

  bool canStop() const override;
  void solve(const multivector_type& R, multivector_type& Z, const int* stopped) const override;

 private:
  void configure(const Teuchos::ParameterList& parameters) final;
  void update() override;
  bool readsStart() const override;

  struct State;
  Detail::Owned<State> state_;
};

}  // namespace Hedra
