#include "Hedra_BlockJacobi.hpp"

#include <KokkosBatched_ApplyQ_Decl.hpp>
#include <KokkosBatched_QR_Decl.hpp>
#include <KokkosBatched_Trsm_Decl.hpp>
#include <KokkosBatched_Trsm_Serial_Impl.hpp>

#include "detail/Hedra_Diagonal.hpp"
#include "detail/Hedra_Instantiate.hpp"
#include "detail/Hedra_RelaxationKeys.hpp"
#include "detail/Hedra_VectorKernels.hpp"

namespace Hedra {
namespace Detail {
namespace {

// Row i's entry in column j of its block is at blocks[i + j * stride].
template <class Scalar>
struct Blocks {
  Scalar* values;
  std::size_t stride;
  int size;

  KOKKOS_FUNCTION Scalar& operator()(int i, int j) const { return values[i + j * stride]; }
};

// By QR, as Kokkos Kernels' batched LU does not pivot. Rows are scaled first, so that their units do not matter.
template <class Scalar, int capacity>
struct InvertBlock {
  Blocks<Scalar> blocks;
  Scalar factor;
  int* bad;

  KOKKOS_FUNCTION void operator()(int block) const {
    namespace Batched = KokkosBatched;
    using Space = Kokkos::AnonymousSpace;
    const int n = blocks.size, first = block * n;
    Scalar storage[2][capacity * capacity], tau[capacity], work[capacity], scale[capacity], columnSize[capacity] = {};
    const Kokkos::View<Scalar**, Kokkos::LayoutLeft, Space> R(storage[0], n, n), Q(storage[1], n, n);
    const Kokkos::View<Scalar**, Kokkos::LayoutRight, Space> inverse(storage[1], n, n);
    const Kokkos::View<Scalar*, Space> taus(tau, n), workspace(work, n);
    for (int i = 0; i < n; ++i) {
      Scalar largest = 0;
      for (int j = 0; j < n; ++j) largest = larger(largest, Math::fabs(blocks(first + i, j)));
      scale[i] = largest > 0 ? 1 / largest : 1;
      for (int j = 0; j < n; ++j) {
        R(i, j) = scale[i] * blocks(first + i, j);
        Q(i, j) = i == j ? 1 : 0;
        columnSize[j] = larger(columnSize[j], Math::fabs(R(i, j)));
      }
    }
    Batched::SerialQR<Batched::Algo::QR::Unblocked>::invoke(R, taus, workspace);
    for (int j = 0; j < n; ++j) {
      if (Math::fabs(R(j, j)) <= 4 * n * epsilon * columnSize[j]) Kokkos::atomic_fetch_min(bad, first);
    }
    Batched::SerialApplyQ<Batched::Side::Left, Batched::Trans::NoTranspose, Batched::Algo::ApplyQ::Unblocked>::invoke(
        R, taus, Q, workspace);
    // `inverse` is Q's memory read as its transpose.
    Batched::SerialTrsm<Batched::Side::Left, Batched::Uplo::Upper, Batched::Trans::NoTranspose, Batched::Diag::NonUnit,
                        Batched::Algo::Trsm::Unblocked>::invoke(factor, R, inverse);
    for (int i = 0; i < n; ++i) {
      for (int j = 0; j < n; ++j) blocks(first + i, j) = inverse(i, j) * scale[j];
    }
  }

  static constexpr Scalar epsilon = std::numeric_limits<Scalar>::epsilon();
};

// next = x + blocks r; a null x is zero.
template <class Scalar>
struct CorrectByBlocks : Stoppable<Scalar, 0> {
  static constexpr int inFlight = 2;
  Blocks<const Scalar> blocks;
  const Scalar *x, *r;
  Scalar* next;

  KOKKOS_FUNCTION Scalar load(int i) const {
    const Scalar* mine = r + (i - i % blocks.size);
    Scalar sum = x != nullptr ? x[i] : 0;
    for (int j = 0; j < blocks.size; ++j) sum += blocks(i, j) * mine[j];
    return sum;
  }
  KOKKOS_FUNCTION Sums<Scalar, 0> store(int i, Scalar value) const {
    next[i] = value;
    return {};
  }
};

}  // namespace
}  // namespace Detail

template <class Scalar, class LO, class GO, class Node>
struct BlockJacobi<Scalar, LO, GO, Node>::State {
  template <class T>
  Detail::Blocks<T> blocks(const RCP<const typename Base::map_type>& map) {
    multivector_type& all = inverse.on(map, size);
    return {Detail::writable(all),
            static_cast<std::size_t>(Detail::writable(all, size > 1 ? 1 : 0) - Detail::writable(all)), size};
  }

  Detail::Relaxation relaxation{Detail::relaxationKeys()};
  int size = 1;
  Detail::LazyVector<multivector_type> inverse{"Hedra::inverse blocks"};
  Detail::LazyVector<typename Base::vector_type> iterate{"Hedra::iterate"}, residual{"Hedra::residual"};
  Detail::FirstBadRow<Node> singular;
};

template <class Scalar, class LO, class GO, class Node>
BlockJacobi<Scalar, LO, GO, Node>::BlockJacobi(const source_type& A, const Teuchos::ParameterList& parameters)
    : Base(A), state_(Detail::makeOwned<State>()) {
  configure(parameters);
}

template <class Scalar, class LO, class GO, class Node>
BlockJacobi<Scalar, LO, GO, Node>::BlockJacobi(const source_type& A, int blockSize)
    : BlockJacobi(A, Teuchos::ParameterList().set("partitioner: local parts", -blockSize)) {}

template <class Scalar, class LO, class GO, class Node>
Teuchos::ParameterList BlockJacobi<Scalar, LO, GO, Node>::validParameters() {
  Teuchos::ParameterList list = Detail::relaxationKeys();
  list.set("partitioner: type", "linear", "Only blocks of consecutive rows are resident");
  list.set("partitioner: local parts", -1, "Minus the rows in a block, at most 16");
  return list;
}

template <class Scalar, class LO, class GO, class Node>
void BlockJacobi<Scalar, LO, GO, Node>::configure(const Teuchos::ParameterList& parameters) {
  using Detail::text;
  Detail::together(this->comm(), [&] {
    const Teuchos::ParameterList list = Detail::withDefaults(parameters, validParameters(), "Hedra::BlockJacobi");
    const int parts = list.get<int>("partitioner: local parts"), rows = Detail::localSize(*this->getDomainMap());
    if (list.get<std::string>("partitioner: type") != "linear" || parts >= 0 || parts < -largestBlock) {
      throw Error(text("Block Jacobi takes blocks of 1 to ", largestBlock,
                       " consecutive rows: \"partitioner: type\" must be ",
                       "\"linear\", and \"partitioner: local parts\" minus their size."));
    }
    if (rows % parts != 0) {
      throw Error(text("Block Jacobi was asked for blocks of ", -parts, " rows, but rank ", this->comm().getRank(),
                       " has ", rows, "."));
    }
    state_->relaxation = Detail::Relaxation(list);
    state_->size = -parts;
  });
}

template <class Scalar, class LO, class GO, class Node>
void BlockJacobi<Scalar, LO, GO, Node>::update() {
  using namespace Detail;
  const auto map = this->getDomainMap();
  copyBlocksOrExplain(this->source(), state_->inverse.on(map, state_->size), "Block Jacobi");
  forEach<Node>(
      "Hedra::invert blocks", {}, localSize(*map) / state_->size,
      InvertBlock<Scalar, largestBlock>{state_->template blocks<Scalar>(map),
                                        static_cast<Scalar>(state_->relaxation.damping), state_->singular.reset()});
  state_->singular.raise(*map, "Block Jacobi inverts the diagonal blocks, but the one that starts at row ",
                         " is singular. Choose another preconditioner, or none.");
}

template <class Scalar, class LO, class GO, class Node>
bool BlockJacobi<Scalar, LO, GO, Node>::canStop() const {
  return this->source().fusesPasses() || (state_->relaxation.sweeps == 1 && !readsStart());
}

template <class Scalar, class LO, class GO, class Node>
bool BlockJacobi<Scalar, LO, GO, Node>::readsStart() const {
  return !state_->relaxation.fromZero;
}

template <class Scalar, class LO, class GO, class Node>
void BlockJacobi<Scalar, LO, GO, Node>::solve(const multivector_type& R, multivector_type& Z,
                                              const int* stopped) const {
  using namespace Detail;
  const auto map = this->getDomainMap();
  const Relaxation& relaxation = state_->relaxation;
  for (std::size_t j = 0; j < R.getNumVectors(); ++j) {
    if (readsStart())
      VectorKernels<Scalar, Node>::copy({}, lengthOf(Z), writable(state_->iterate.on(map)), readable(Z, j));
    for (int sweep = 0; sweep < relaxation.sweeps; ++sweep) {
      const Scalar *x = nullptr, *r = readable(R, j);
      if (sweep > 0 || readsStart()) {
        Scalar* residual = writable(state_->residual.on(map));
        this->source().sweep(state_->iterate.on(map), ApplyPass<Scalar>{{{}, stopped}, residual, -1, 1, r});
        x = readable(state_->iterate.on(map));
        r = residual;
      }
      Scalar* next = sweep + 1 == relaxation.sweeps ? overwritable(Z, j) : writable(state_->iterate.on(map));
      runPointwise<Node>(
          "Hedra::block Jacobi", {}, nullptr, lengthOf(R),
          CorrectByBlocks<Scalar>{{{}, stopped}, state_->template blocks<const Scalar>(map), x, r, next});
    }
  }
}

#define HEDRA_INSTANCE(S, LO, GO, N) template class BlockJacobi<S, LO, GO, N>;
HEDRA_INSTANTIATE_SLGN
#undef HEDRA_INSTANCE

}  // namespace Hedra
