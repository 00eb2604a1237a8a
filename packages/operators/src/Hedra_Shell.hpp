#pragma once
/// \file
/// An operator from a callable of the user's.

#include <functional>

#include "Hedra_Operator.hpp"

namespace Hedra {

/// An operator whose product y = A x is a callable. It is called on the host, on all ranks, once for each column, and
/// must overwrite y. Hedra applies alpha and beta. The callable takes either
/// `(const Tpetra::Vector<>& x, Tpetra::Vector<>& y)` or device views of the owned entries,
/// `(Hedra::DeviceSpan<const double> x, Hedra::DeviceSpan<double> y)`, and launches on the default instance.
template <class Scalar = DefaultScalar, class LO = DefaultLocalOrdinal, class GO = DefaultGlobalOrdinal,
          class Node = DefaultNode>
class Shell : public Operator<Scalar, LO, GO, Node> {
  using Base = Operator<Scalar, LO, GO, Node>;

 public:
  using typename Base::execution_space;
  using typename Base::map_type;
  using typename Base::multivector_type;
  using typename Base::vector_type;

  /// Collective. A square operator.
  template <class Callable>
  Shell(const RCP<const map_type>& map, Callable callable) : Shell(map, map, std::move(callable)) {}

  /// Collective. An operator from one map to another.
  template <class Callable>
  Shell(const RCP<const map_type>& domain, const RCP<const map_type>& range, Callable callable)
      : Base(domain, range), forward_(productOf(std::move(callable))) {}

  /// The product with the transpose.
  template <class Callable>
  void setTranspose(Callable callable) {
    transposed_ = productOf(std::move(callable));
  }

  /// Collective. The diagonal, for Jacobi and Chebyshev. Its values are shared, and read anew before every solve.
  void setDiagonal(const vector_type& diagonal) { setDiagonalBlocks(diagonal); }

  /// The same for block Jacobi: row i holds row i's entries in its diagonal block. They give the diagonal too.
  void setDiagonalBlocks(const multivector_type& blocks);

  /// The same for l1 Jacobi: each row's sum of magnitudes in other ranks' columns.
  void setOffRankSums(const vector_type& sums);

  bool hasTransposeApply() const override { return transposed_.onVectors || transposed_.onViews; }
  bool copyDiagonalBlocks(multivector_type& blocks) const override;
  bool copyOffRankSums(vector_type& sums) const override;

 private:
  struct Product {
    std::function<void(const vector_type&, vector_type&)> onVectors;
    std::function<void(DeviceSpan<const Scalar, Node>, DeviceSpan<Scalar, Node>)> onViews;
    mutable Detail::LazyVector<vector_type> result{"Hedra::shell result"};
  };

  template <class Callable>
  static Product productOf(Callable callable) {
    Product product;
    if constexpr (std::is_invocable_v<Callable&, const vector_type&, vector_type&>) {
      product.onVectors = std::move(callable);
    } else {
      static_assert(std::is_invocable_v<Callable&, DeviceSpan<const Scalar, Node>, DeviceSpan<Scalar, Node>>,
                    "A shell's callable takes (const Tpetra::Vector<>& x, Tpetra::Vector<>& y) or "
                    "(Hedra::DeviceSpan<const double> x, Hedra::DeviceSpan<double> y).");
      product.onViews = std::move(callable);
    }
    return product;
  }

  void multiply(const execution_space& exec, const multivector_type& X, multivector_type& Y, Teuchos::ETransp mode,
                Scalar alpha, Scalar beta) const override;

  Product forward_, transposed_;
  std::optional<multivector_type> blocks_;
  std::optional<vector_type> offRankSums_;
};

}  // namespace Hedra
