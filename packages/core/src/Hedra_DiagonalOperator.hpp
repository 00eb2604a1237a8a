#pragma once
/// \file
/// A vector as a diagonal matrix.

#include "Hedra_Operator.hpp"
#include "detail/Hedra_Pointwise.hpp"
#include "detail/Hedra_VectorKernels.hpp"

namespace Hedra {

/// The diagonal matrix of a vector, whose values it shares.
template <class Scalar = DefaultScalar, class LO = DefaultLocalOrdinal, class GO = DefaultGlobalOrdinal,
          class Node = DefaultNode>
class DiagonalOperator : public Operator<Scalar, LO, GO, Node> {
  using Base = Operator<Scalar, LO, GO, Node>;
  using Kernels = Detail::VectorKernels<Scalar, Node>;

 public:
  using typename Base::execution_space;
  using typename Base::multivector_type;
  using typename Base::vector_type;

  /// Collective.
  explicit DiagonalOperator(const vector_type& diagonal)
      : Base(diagonal.getMap(), diagonal.getMap()), diagonal_(diagonal) {}

  bool hasTransposeApply() const override { return true; }
  bool isDiagonal() const override { return true; }

  bool copyDiagonalBlocks(multivector_type& blocks) const override {
    const Scalar* d = Detail::readable(diagonal_);
    const int size = static_cast<int>(blocks.getNumVectors());
    for (int j = 0; j < size; ++j) {
      Scalar* out = Detail::overwritable(blocks, j);
      Detail::forEach<Node>(
          "Hedra::diagonal", {}, Detail::lengthOf(blocks), KOKKOS_LAMBDA(int i) { out[i] = i % size == j ? d[i] : 0; });
    }
    return true;
  }

  bool copyOffRankSums(vector_type& sums) const override {
    Kernels::fill({}, Detail::lengthOf(sums), Detail::overwritable(sums), 0);
    return true;
  }

 private:
  void multiply(const execution_space& exec, const multivector_type& X, multivector_type& Y, Teuchos::ETransp,
                Scalar alpha, Scalar beta) const override {
    for (std::size_t j = 0; j < X.getNumVectors(); ++j) {
      Kernels::update(exec, Detail::lengthOf(X), Detail::resultOf(Y, j, beta), {nullptr, alpha},
                      Detail::readable(diagonal_), Detail::readable(X, j), {nullptr, beta});
    }
  }

  vector_type diagonal_;
};

}  // namespace Hedra
