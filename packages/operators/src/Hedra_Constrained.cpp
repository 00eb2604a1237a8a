#include "Hedra_Constrained.hpp"

#include "Hedra_Ordering.hpp"
#include "detail/Hedra_Instantiate.hpp"

namespace Hedra {
namespace Detail {
namespace {

// y = factor x at some rows; a null x is zero.
template <class Node, class Scalar>
void setAtRows(const DeviceSpan<const int, Node>& rows, Scalar* y, Scalar factor, const Scalar* x) {
  forEach<Node>(
      "Hedra::prescribed rows", {}, rows.extent_int(0),
      KOKKOS_LAMBDA(int p) { y[rows(p)] = x != nullptr ? factor * x[rows(p)] : 0; });
}

template <class Node, class Scalar>
void constrainBlockColumn(const DeviceSpan<const int, Node>& rows, Scalar* column, int j, int size, Scalar diagonal) {
  forEach<Node>(
      "Hedra::constrain blocks", {}, rows.extent_int(0), KOKKOS_LAMBDA(int p) {
        const int row = rows(p), first = row - row % size;
        if (row != first + j) return;
        for (int i = first; i < first + size; ++i) column[i] = i == row ? diagonal : 0;
      });
}

}  // namespace
}  // namespace Detail

template <class Scalar, class LO, class GO, class Node>
Constrained<Scalar, LO, GO, Node>::Constrained(const OperatorRef<Scalar, LO, GO, Node>& A,
                                               const Dirichlet<Scalar, LO, GO, Node>& conditions, Scalar diagonal)
    : Base(conditions.map(), conditions.map()), A_(A), conditions_(conditions), diagonal_(diagonal) {
  Detail::together(this->comm(), [&] {
    Detail::requireUsableDiagonal(diagonal);
    for (const auto& map : {A->getDomainMap(), A->getRangeMap()}) {
      Detail::requireMap(*map, *conditions.map(), "A constrained operator", "the map of the Dirichlet conditions");
    }
  });
}

template <class Scalar, class LO, class GO, class Node>
void Constrained<Scalar, LO, GO, Node>::constrain(vector_type& b, const vector_type& g) const {
  using namespace Detail;
  vector_type& lifted = operand_.on(conditions_.map());
  guarded(this->comm(), [&] {
    requireMap(*g.getMap(), *conditions_.map(), "The vector of prescribed values",
               "the map of the Dirichlet conditions");
    VectorKernels<Scalar, Node>::fill({}, lengthOf(lifted), overwritable(lifted), 0);
    setAtRows<Node, Scalar>(conditions_.rows(), writable(lifted), 1, readable(g));
    A_->apply(lifted, b, Teuchos::NO_TRANS, -1, 1);
    setAtRows<Node>(conditions_.rows(), writable(b), diagonal_, readable(lifted));
  });
}

template <class Scalar, class LO, class GO, class Node>
bool Constrained<Scalar, LO, GO, Node>::copyDiagonalBlocks(multivector_type& blocks) const {
  if (!A_.copyDiagonalBlocks(blocks)) return false;
  const int size = static_cast<int>(blocks.getNumVectors());
  for (int j = 0; j < size; ++j) {
    Detail::setAtRows<Node, Scalar>(conditions_.rows(), Detail::writable(blocks, j), 0, nullptr);
    Detail::constrainBlockColumn<Node>(conditions_.rows(), Detail::writable(blocks, j), j, size, diagonal_);
  }
  return true;
}

template <class Scalar, class LO, class GO, class Node>
bool Constrained<Scalar, LO, GO, Node>::copyOffRankSums(vector_type& sums) const {
  if (!A_.copyOffRankSums(sums)) return false;
  Detail::setAtRows<Node, Scalar>(conditions_.rows(), Detail::writable(sums), 0, nullptr);
  return true;
}

template <class Scalar, class LO, class GO, class Node>
void Constrained<Scalar, LO, GO, Node>::multiply(const execution_space& exec, const multivector_type& X,
                                                 multivector_type& Y, Teuchos::ETransp mode, Scalar alpha,
                                                 Scalar beta) const {
  using namespace Detail;
  using Kernels = VectorKernels<Scalar, Node>;
  vector_type& free = operand_.on(conditions_.map());
  auto* whole = dynamic_cast<vector_type*>(&Y);
  const bool direct = whole != nullptr && alpha == 1 && beta == 0;
  vector_type& product = direct ? *whole : product_.on(conditions_.map());
  onDefaultInstance(exec, [&] {
    for (std::size_t j = 0; j < X.getNumVectors(); ++j) {
      Kernels::copy({}, lengthOf(X), overwritable(free), readable(X, j));
      setAtRows<Node, Scalar>(conditions_.rows(), writable(free), 0, nullptr);
      A_->apply(free, product, mode);
      setAtRows<Node>(conditions_.rows(), writable(product), diagonal_, readable(X, j));
      if (!direct) Kernels::update({}, lengthOf(X), resultOf(Y, j, beta), alpha, readable(product), beta);
    }
  });
}

#define HEDRA_INSTANCE(S, LO, GO, N) template class Constrained<S, LO, GO, N>;
HEDRA_INSTANTIATE_SLGN
#undef HEDRA_INSTANCE

}  // namespace Hedra
