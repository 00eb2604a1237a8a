#include "Hedra_OperatorAlgebra.hpp"

#include "Hedra_Ordering.hpp"
#include "detail/Hedra_Instantiate.hpp"

namespace Hedra {
namespace Detail {
namespace {

std::optional<std::uint64_t> bothRevisions(std::optional<std::uint64_t> a, std::optional<std::uint64_t> b) {
  return a && b ? std::optional(scrambled(*a) + *b) : std::nullopt;
}

// Multiplies the rows or the columns of diagonal blocks by d.
template <class Scalar, class LO, class GO, class Node>
void scaleBlocks(Tpetra::MultiVector<Scalar, LO, GO, Node>& blocks, const Scalar* d, bool rows) {
  const int size = static_cast<int>(blocks.getNumVectors());
  for (int j = 0; j < size; ++j) {
    Scalar* column = writable(blocks, j);
    forEach<Node>(
        "Hedra::scale blocks", {}, lengthOf(blocks),
        KOKKOS_LAMBDA(int i) { column[i] *= d[rows ? i : i - i % size + j]; });
  }
}

template <class Scalar, class LO, class GO, class Node>
void shiftBlocks(Tpetra::MultiVector<Scalar, LO, GO, Node>& blocks, Scalar factor, Scalar shift) {
  const int size = static_cast<int>(blocks.getNumVectors());
  for (int j = 0; j < size; ++j) {
    Scalar* column = writable(blocks, j);
    forEach<Node>(
        "Hedra::shift blocks", {}, lengthOf(blocks),
        KOKKOS_LAMBDA(int i) { column[i] = factor * column[i] + (i % size == j ? shift : 0); });
  }
}

template <class Scalar, class LO, class GO, class Node>
void transposeBlocks(Tpetra::MultiVector<Scalar, LO, GO, Node>& blocks) {
  const int size = static_cast<int>(blocks.getNumVectors());
  for (int j = 0; j < size; ++j) {
    for (int k = 0; k < j; ++k) {
      Scalar *above = writable(blocks, j) + k, *below = writable(blocks, k) + j;
      forEach<Node>(
          "Hedra::transpose blocks", {}, lengthOf(blocks) / size, KOKKOS_LAMBDA(int block) {
            const int first = block * size;
            const Scalar held = above[first];
            above[first] = below[first];
            below[first] = held;
          });
    }
  }
}

template <class Scalar, class LO, class GO, class Node>
class Combination final : public Operator<Scalar, LO, GO, Node> {
  using Base = Operator<Scalar, LO, GO, Node>;
  using MultiVector = typename Base::multivector_type;
  using Kernels = VectorKernels<Scalar, Node>;
  using Ref = OperatorRef<Scalar, LO, GO, Node>;

 public:
  Combination(Scalar a, const Ref& A, Scalar b, const std::optional<Ref>& B, Scalar shift)
      : Base(A->getDomainMap(), A->getRangeMap()), a_(a), b_(b), shift_(shift), A_(A), B_(B) {
    together(this->comm(), [&] {
      if (shift != 0)
        requireMap(*A->getRangeMap(), *A->getDomainMap(), "The range of a shifted operator", "its domain map");
      if (!B) return;
      requireMap(*(*B)->getDomainMap(), *A->getDomainMap(), "In A + B, the domain of B", "the domain map of A");
      requireMap(*(*B)->getRangeMap(), *A->getRangeMap(), "In A + B, the range of B", "the range map of A");
    });
  }

  bool hasTransposeApply() const override { return A_->hasTransposeApply() && (!B_ || (*B_)->hasTransposeApply()); }
  bool isDiagonal() const override { return A_.isDiagonal() && (!B_ || B_->isDiagonal()); }
  std::optional<std::uint64_t> revision() const override {
    return bothRevisions(A_.revision(), B_ ? B_->revision() : 0);
  }
  void refreshPreconditioners() const override {
    A_.refreshPreconditioners();
    if (B_) B_->refreshPreconditioners();
  }

  bool copyDiagonalBlocks(MultiVector& blocks) const override {
    if (!A_.copyDiagonalBlocks(blocks)) return false;
    shiftBlocks(blocks, a_, shift_);
    if (!B_) return true;
    MultiVector& other = blocks_.on(blocks.getMap(), blocks.getNumVectors());
    if (!B_->copyDiagonalBlocks(other)) return false;
    add(b_, other, blocks);
    return true;
  }

  // For two terms this is an upper bound, which is all that l1 Jacobi needs.
  bool copyOffRankSums(typename Base::vector_type& sums) const override {
    if (!A_.copyOffRankSums(sums)) return false;
    shiftBlocks<Scalar, LO, GO, Node>(sums, std::abs(a_), 0);
    if (!B_) return true;
    if (!B_->copyOffRankSums(sums_.on(sums.getMap()))) return false;
    add(std::abs(b_), sums_.on(sums.getMap()), sums);
    return true;
  }

 private:
  static void add(Scalar factor, const MultiVector& X, MultiVector& Y) {
    for (std::size_t j = 0; j < X.getNumVectors(); ++j)
      Kernels::update({}, lengthOf(X), writable(Y, j), factor, readable(X, j), 1);
  }

  void multiply(const typename Base::execution_space& exec, const MultiVector& X, MultiVector& Y, Teuchos::ETransp mode,
                Scalar alpha, Scalar beta) const override {
    onDefaultInstance(exec, [&] {
      A_->apply(X, Y, mode, alpha * a_, beta);
      if (B_) (*B_)->apply(X, Y, mode, alpha * b_, 1);
      if (shift_ != 0) add(alpha * shift_, X, Y);
    });
  }

  Scalar a_, b_, shift_;
  Ref A_;
  std::optional<Ref> B_;
  mutable LazyVector<MultiVector> blocks_{"Hedra::blocks of a term"};
  mutable LazyVector<typename Base::vector_type> sums_{"Hedra::off-rank sums of a term"};
};

template <class Scalar, class LO, class GO, class Node>
class Product final : public Operator<Scalar, LO, GO, Node> {
  using Base = Operator<Scalar, LO, GO, Node>;
  using MultiVector = typename Base::multivector_type;
  using Ref = OperatorRef<Scalar, LO, GO, Node>;

 public:
  Product(const Ref& A, const Ref& B) : Base(B->getDomainMap(), A->getRangeMap()), A_(A), B_(B) {
    together(this->comm(), [&] {
      requireMap(*B->getRangeMap(), *A->getDomainMap(), "In A * B, the range of B", "the domain map of A");
    });
  }

  bool hasTransposeApply() const override { return A_->hasTransposeApply() && B_->hasTransposeApply(); }
  bool isDiagonal() const override { return A_.isDiagonal() && B_.isDiagonal(); }
  std::optional<std::uint64_t> revision() const override { return bothRevisions(A_.revision(), B_.revision()); }
  void refreshPreconditioners() const override {
    A_.refreshPreconditioners();
    B_.refreshPreconditioners();
  }

  bool copyDiagonalBlocks(MultiVector& blocks) const override {
    const bool rows = A_.isDiagonal();
    auto& d = single_.on(A_->getDomainMap());
    if (!(rows || B_.isDiagonal()) || !(rows ? A_ : B_).copyDiagonalBlocks(d) ||
        !(rows ? B_ : A_).copyDiagonalBlocks(blocks))
      return false;
    scaleBlocks(blocks, readable(d), rows);
    return true;
  }

 private:
  void multiply(const typename Base::execution_space& exec, const MultiVector& X, MultiVector& Y, Teuchos::ETransp mode,
                Scalar alpha, Scalar beta) const override {
    const bool forward = mode == Teuchos::NO_TRANS;
    MultiVector& between =
        X.getNumVectors() == 1 ? single_.on(A_->getDomainMap()) : several_.on(A_->getDomainMap(), X.getNumVectors());
    onDefaultInstance(exec, [&] {
      (forward ? B_ : A_)->apply(X, between, mode);
      (forward ? A_ : B_)->apply(between, Y, mode, alpha, beta);
    });
  }

  Ref A_, B_;
  mutable LazyVector<typename Base::vector_type> single_{"Hedra::between factors"};
  mutable LazyVector<MultiVector> several_{"Hedra::between factors"};
};

template <class Scalar, class LO, class GO, class Node>
class Transpose final : public Operator<Scalar, LO, GO, Node> {
  using Base = Operator<Scalar, LO, GO, Node>;
  using MultiVector = typename Base::multivector_type;

 public:
  explicit Transpose(const OperatorRef<Scalar, LO, GO, Node>& A) : Base(A->getRangeMap(), A->getDomainMap()), A_(A) {
    if (!A->hasTransposeApply())
      throw Error(
          "transposed(A) was asked of an operator that has no transpose. Give a shell one with setTranspose().");
  }

  bool hasTransposeApply() const override { return true; }
  bool isDiagonal() const override { return A_.isDiagonal(); }
  std::optional<std::uint64_t> revision() const override { return A_.revision(); }
  void refreshPreconditioners() const override { A_.refreshPreconditioners(); }

  bool copyDiagonalBlocks(MultiVector& blocks) const override {
    if (!A_.copyDiagonalBlocks(blocks)) return false;
    transposeBlocks(blocks);
    return true;
  }

 private:
  void multiply(const typename Base::execution_space& exec, const MultiVector& X, MultiVector& Y, Teuchos::ETransp mode,
                Scalar alpha, Scalar beta) const override {
    onDefaultInstance(
        exec, [&] { A_->apply(X, Y, mode == Teuchos::NO_TRANS ? Teuchos::TRANS : Teuchos::NO_TRANS, alpha, beta); });
  }

  OperatorRef<Scalar, LO, GO, Node> A_;
};

}  // namespace
}  // namespace Detail

template <class Scalar, class LO, class GO, class Node>
auto Composite<Scalar, LO, GO, Node>::combination(Scalar a, const operand& A, Scalar b, const std::optional<operand>& B,
                                                  Scalar shift) -> result {
  return Teuchos::rcp(new Detail::Combination<Scalar, LO, GO, Node>(a, A, b, B, shift));
}

template <class Scalar, class LO, class GO, class Node>
auto Composite<Scalar, LO, GO, Node>::product(const operand& A, const operand& B) -> result {
  return Teuchos::rcp(new Detail::Product<Scalar, LO, GO, Node>(A, B));
}

template <class Scalar, class LO, class GO, class Node>
auto Composite<Scalar, LO, GO, Node>::transpose(const operand& A) -> result {
  return Teuchos::rcp(new Detail::Transpose<Scalar, LO, GO, Node>(A));
}

#define HEDRA_INSTANCE(S, LO, GO, N) template class Composite<S, LO, GO, N>;
HEDRA_INSTANTIATE_SLGN
#undef HEDRA_INSTANCE

}  // namespace Hedra
