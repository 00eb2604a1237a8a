#include "Hedra_Shell.hpp"

#include "Hedra_Ordering.hpp"
#include "detail/Hedra_Instantiate.hpp"
#include "detail/Hedra_Pointwise.hpp"
#include "detail/Hedra_VectorKernels.hpp"

namespace Hedra {
namespace Detail {
namespace {

template <class Vector, class MultiVector, class Product>
void callOnColumn(const Product& product, const MultiVector& X, std::size_t j, MultiVector& Y, std::size_t k) {
  using Scalar = typename Vector::scalar_type;
  using Node = typename Vector::node_type;
  if (product.onViews) {
    return product.onViews(DeviceSpan<const Scalar, Node>(readable(X, j), lengthOf(X)),
                           DeviceSpan<Scalar, Node>(overwritable(Y, k), lengthOf(Y)));
  }
  const auto* x = dynamic_cast<const Vector*>(&X);
  auto* y = dynamic_cast<Vector*>(&Y);
  product.onVectors(*(x != nullptr ? Teuchos::rcpFromRef(*x) : X.getVector(j)),
                    *(y != nullptr ? Teuchos::rcpFromRef(*y) : Y.getVectorNonConst(k)));
}

// Blocks of a size that divides the given one lie within the given blocks.
template <class Scalar, class LO, class GO, class Node>
void copySmallerBlocks(const Tpetra::MultiVector<Scalar, LO, GO, Node>& given,
                       Tpetra::MultiVector<Scalar, LO, GO, Node>& wanted) {
  const int large = static_cast<int>(given.getNumVectors()), small = static_cast<int>(wanted.getNumVectors());
  for (int column = 0; column < large; ++column) {
    const Scalar* from = readable(given, column);
    Scalar* to = writable(wanted, column % small);
    forEach<Node>(
        "Hedra::diagonal", {}, lengthOf(wanted), KOKKOS_LAMBDA(int i) {
          if (i % large / small == column / small) to[i] = from[i];
        });
  }
}

}  // namespace
}  // namespace Detail

template <class Scalar, class LO, class GO, class Node>
void Shell<Scalar, LO, GO, Node>::setDiagonalBlocks(const multivector_type& blocks) {
  Detail::together(this->comm(), [&] {
    Detail::requireMap(*blocks.getMap(), *this->getRangeMap(), "A shell's diagonal", "its range map");
  });
  blocks_.emplace(blocks);
}

template <class Scalar, class LO, class GO, class Node>
void Shell<Scalar, LO, GO, Node>::setOffRankSums(const vector_type& sums) {
  Detail::together(this->comm(), [&] {
    Detail::requireMap(*sums.getMap(), *this->getRangeMap(), "A shell's off-rank sums", "its range map");
  });
  offRankSums_.emplace(sums);
}

template <class Scalar, class LO, class GO, class Node>
bool Shell<Scalar, LO, GO, Node>::copyDiagonalBlocks(multivector_type& blocks) const {
  if (!blocks_ || blocks_->getNumVectors() % blocks.getNumVectors() != 0) return false;
  Detail::copySmallerBlocks(*blocks_, blocks);
  return true;
}

template <class Scalar, class LO, class GO, class Node>
bool Shell<Scalar, LO, GO, Node>::copyOffRankSums(vector_type& sums) const {
  if (!offRankSums_) return Base::copyOffRankSums(sums);
  Detail::copySmallerBlocks<Scalar, LO, GO, Node>(*offRankSums_, sums);
  return true;
}

template <class Scalar, class LO, class GO, class Node>
void Shell<Scalar, LO, GO, Node>::multiply(const execution_space& exec, const multivector_type& X, multivector_type& Y,
                                           Teuchos::ETransp mode, Scalar alpha, Scalar beta) const {
  using namespace Detail;
  const Product& product = mode == Teuchos::NO_TRANS ? forward_ : transposed_;
  onDefaultInstance(exec, [&] {
    for (std::size_t j = 0; j < X.getNumVectors(); ++j) {
      if (alpha == 1 && beta == 0) {
        callOnColumn<vector_type>(product, X, j, Y, j);
        continue;
      }
      multivector_type& result = product.result.on(Y.getMap());
      callOnColumn<vector_type>(product, X, j, result, 0);
      VectorKernels<Scalar, Node>::update({}, lengthOf(Y), resultOf(Y, j, beta), alpha, readable(result), beta);
    }
  });
}

#define HEDRA_INSTANCE(S, LO, GO, N) template class Shell<S, LO, GO, N>;
HEDRA_INSTANTIATE_SLGN
#undef HEDRA_INSTANCE

}  // namespace Hedra
