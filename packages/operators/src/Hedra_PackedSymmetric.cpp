#include "Hedra_PackedSymmetric.hpp"

#include "detail/Hedra_FirstBadRow.hpp"
#include "detail/Hedra_Instantiate.hpp"
#include "detail/Hedra_RowProducts.hpp"

namespace Hedra {
namespace Detail {
namespace {

// Diagonal d holds the entries (i, i + offsets[d]), and zeros where the graph has none. Each is read twice, as an
// upper and as a lower entry, the second time from the cache. Bytes a row: 8 for each diagonal.
template <class Scalar>
struct Diagonals {
  static constexpr int teamsPerMultiprocessor = 8;
  Scalar* values;
  std::size_t stride;
  int rows, count, farthest;
  const int* offsets;
  const Scalar *x, *fromGhosts;

  KOKKOS_FUNCTION Scalar& at(int i, int offset) const {
    return values[lowerBound(offsets, 0, count, offset) * stride + i];
  }

  KOKKOS_FORCEINLINE_FUNCTION Scalar operator()(int i) const {
    constexpr int together = 4;
    Scalar sum = ownTerms(i);
    int d = 1;
    if (i >= farthest && i < rows - farthest) {
      for (; d + together <= count; d += together) sum += inside<together>(i, d);
      if (d + 3 == count) return sum + inside<3>(i, d);
    }
    for (; d < count; ++d) {
      const int offset = offsets[d];
      const Scalar* diagonal = values + d * stride + i;
      if (offset < rows - i) sum += diagonal[0] * x[i + offset];
      if (offset <= i) sum += diagonal[-offset] * x[i - offset];
    }
    return sum;
  }

  // Away from the ends, a cache line of rows goes through all diagonals together.
  KOKKOS_FUNCTION void onCpu(int begin, int length, Scalar* sums) const {
    constexpr int lanes = perLine<Scalar>, ahead = 1024;
    for (int i = begin; i < begin + length; i += lanes, sums += lanes) {
      const int here = smaller(+lanes, begin + length - i);
      if (here < lanes || i < farthest || i > rows - lanes - farthest) {
        for (int l = 0; l < here; ++l) sums[l] = (*this)(i + l);
        continue;
      }
      Scalar sum[lanes];
      prefetch(values + i, ahead);
      prefetch(x + i + farthest, ahead);
      const Scalar *diagonal = values + i, *xs = x + i;
      for (int l = 0; l < lanes; ++l) sum[l] = ownTerms(i + l);
      for (int d = 1; d < count; ++d) {
        diagonal += stride;
        const std::ptrdiff_t offset = offsets[d];
        prefetch(diagonal, ahead);
        prefetch(diagonal - offset, ahead / 2);
        for (int l = 0; l < lanes; ++l) sum[l] += diagonal[l] * xs[l + offset] + diagonal[l - offset] * xs[l - offset];
      }
      for (int l = 0; l < lanes; ++l) sums[l] = sum[l];
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION Scalar ownTerms(int i) const {
    return values[i] * x[i] + (fromGhosts != nullptr ? fromGhosts[i] : 0);
  }

  // Some diagonals' terms for a row that is far from both ends, with all their reads in flight together.
  template <int together>
  KOKKOS_FORCEINLINE_FUNCTION Scalar inside(int i, int first) const {
    Scalar terms[together][4], sum = 0;
    HEDRA_UNROLL
    for (int u = 0; u < together; ++u) {
      const int offset = offsets[first + u];
      const Scalar* diagonal = values + (first + u) * stride + i;
      terms[u][0] = diagonal[0], terms[u][1] = x[i + offset], terms[u][2] = diagonal[-offset],
      terms[u][3] = x[i - offset];
    }
    for (const auto& term : terms) sum += term[0] * term[1] + term[2] * term[3];
    return sum;
  }
};

// The distances from the diagonal at which a rank's own block has entries, ascending.
template <class LO, class GO, class Node>
std::vector<int> diagonalsOf(const GraphState<LO, GO, Node>& graph) {
  const auto finder = graph.finder;
  const int rows = graph.rows();
  const DeviceArray<char, Node> used("Hedra::used diagonals", rows + 1);
  Kokkos::parallel_for(
      "Hedra::find diagonals", Range<Node>(0, rows), KOKKOS_LAMBDA(int r) {
        for (std::size_t k = finder.offsets[r]; k < finder.offsets[r + 1]; ++k) {
          const int column = finder.columns[k], distance = larger(column - r, r - column);
          if (column < rows && used(distance) == 0) used(distance) = 1;
        }
      });
  return toHost(select<int, Node>(
      "Hedra::diagonals", rows + 1, KOKKOS_LAMBDA(std::int64_t d) { return d == 0 || used(d) != 0; }));
}

template <class LO, class GO, class Node>
DeviceArray<int, Node> rowsWithGhosts(const GraphState<LO, GO, Node>& graph) {
  const auto finder = graph.finder;
  const int rows = graph.rows();
  return select<int, Node>(
      "Hedra::rows with ghosts", rows, KOKKOS_LAMBDA(std::int64_t r) {
        bool any = false;
        for (std::size_t k = finder.offsets[r]; k < finder.offsets[r + 1]; ++k) any = any || finder.columns[k] >= rows;
        return any;
      });
}

template <class Scalar, class LO, class GO, class Node>
void pack(const typename Node::execution_space& exec, const GraphState<LO, GO, Node>& graph, const Scalar* values,
          const Diagonals<Scalar>& packed, int* asymmetricRow) {
  const std::size_t* offsets = graph.finder.offsets;
  const int* columns = graph.finder.columns;
  forEach<Node>(
      "Hedra::pack upper half", exec, packed.rows, KOKKOS_LAMBDA(int r) {
        for (std::size_t k = offsets[r]; k < offsets[r + 1]; ++k) {
          if (columns[k] >= r && columns[k] < packed.rows) packed.at(r, columns[k] - r) = values[k];
        }
      });
  // Assembly may round the two halves differently, so they need agree only relative to the size of the terms: that
  // of the row's other entries, and the geometric mean of the two diagonal entries, of which one may be a penalty.
  constexpr Scalar slack = 64 * std::numeric_limits<Scalar>::epsilon();
  forEach<Node>(
      "Hedra::check lower half", exec, packed.rows, KOKKOS_LAMBDA(int r) {
        Scalar size = 0;
        for (std::size_t k = offsets[r]; k < offsets[r + 1]; ++k) size += columns[k] != r ? Math::fabs(values[k]) : 0;
        const Scalar root = Math::sqrt(Math::fabs(packed.values[r]));
        int matched = 0, upper = 0;
        bool differs = false;
        for (std::size_t k = offsets[r]; k < offsets[r + 1]; ++k) {
          if (columns[k] >= r) continue;
          const Scalar mirrored = packed.at(columns[k], r - columns[k]), difference = Math::fabs(values[k] - mirrored);
          const Scalar allowed = slack * (size + root * Math::sqrt(Math::fabs(packed.values[columns[k]])));
          // A value that is not finite must be in the upper half too, or the copy would hide it.
          differs |= Math::isfinite(values[k]) ? difference > allowed : Math::isfinite(mirrored);
          matched += mirrored != 0 ? 1 : 0;
        }
        for (int d = 1; d < packed.count && packed.offsets[d] <= r; ++d)
          upper += packed.values[d * packed.stride + r - packed.offsets[d]] != 0 ? 1 : 0;
        if (differs || matched != upper) Kokkos::atomic_fetch_min(asymmetricRow, r);
      });
}

template <class Scalar, class LO, class GO, class Node>
void multiplyGhosts(const typename Node::execution_space& exec, const GraphState<LO, GO, Node>& graph,
                    const DeviceArray<int, Node>& boundary, const Scalar* values, const Scalar* ghosts, Scalar* sums) {
  const std::size_t* offsets = graph.finder.offsets;
  const int *columns = graph.finder.columns, *rows = boundary.data(), owned = graph.rows();
  forEach<Node>(
      "Hedra::ghost products", exec, boundary.extent_int(0), KOKKOS_LAMBDA(int b) {
        Scalar sum = 0;
        for (std::size_t k = offsets[rows[b]]; k < offsets[rows[b] + 1]; ++k) {
          if (columns[k] >= owned) sum += values[k] * ghosts[columns[k] - owned];
        }
        sums[rows[b]] = sum;
      });
}

}  // namespace
}  // namespace Detail

template <class Scalar, class LO, class GO, class Node>
struct PackedSymmetric<Scalar, LO, GO, Node>::State {
  Detail::Diagonals<Scalar> packed{};
  DeviceArray<Scalar, Node> values, fromGhosts;
  DeviceArray<int, Node> offsets, boundary;
  Detail::FirstBadRow<Node> asymmetric;
  std::optional<std::uint64_t> revision;
};

template <class Scalar, class LO, class GO, class Node>
PackedSymmetric<Scalar, LO, GO, Node>::PackedSymmetric(const FixedMatrix<Scalar, LO, GO, Node>& A)
    : Base(A.getDomainMap(), A.getRangeMap()), A_(A), state_(std::make_shared<State>()) {
  using namespace Detail;
  const auto& graph = A.graph().state();
  together(this->comm(), [&] {
    if (!A.revision())
      throw Error("A packed copy cannot see changes to an adopted CrsMatrix. Make the FixedMatrix from its graph.");
    if (!graph.finder.numbering.rowIsColumn || !A.fusesPasses()) {
      throw Error("A packed symmetric matrix must be square, with one map for its rows, its range and its domain.");
    }
    const std::vector<int> offsets = diagonalsOf(graph);
    constexpr std::size_t tooSmallToMatter = 1U << 16U;
    if (offsets.size() * graph.rows() > std::max(graph.entries(), tooSmallToMatter)) {
      throw Error(text("Rank ", this->comm().getRank(), "'s block of the matrix has entries on ", offsets.size(),
                       " upper diagonals, so a packed copy would not be faster. Use the matrix itself."));
    }
    constexpr int line = 32;
    const std::size_t stride = static_cast<std::size_t>(divideUp(graph.rows(), line)) * line;
    state_->values = DeviceArray<Scalar, Node>("Hedra::packed upper half", stride * offsets.size());
    state_->boundary = rowsWithGhosts(graph);
    if (state_->boundary.size() > 0)
      state_->fromGhosts = DeviceArray<Scalar, Node>("Hedra::ghost products", graph.rows());
    state_->offsets = toDevice<Node>("Hedra::packed offsets", offsets);
    state_->packed = {state_->values.data(),
                      stride,
                      graph.rows(),
                      static_cast<int>(offsets.size()),
                      offsets.back(),
                      state_->offsets.data(),
                      nullptr,
                      state_->fromGhosts.data()};
  });
}

template <class Scalar, class LO, class GO, class Node>
void PackedSymmetric<Scalar, LO, GO, Node>::followRefills() const {
  if (state_->revision == A_.revision()) return;
  Detail::pack({}, A_.graph().state(), A_.state().read(), state_->packed, state_->asymmetric.reset());
  state_->asymmetric.raise(*this->getRangeMap(), "A matrix was declared symmetric, but its row ",
                           " differs from its column. Use the matrix itself.");
  state_->revision = A_.revision();
}

// A matrix that is small enough for this is read once, so its copy saves nothing.
template <class Scalar, class LO, class GO, class Node>
bool PackedSymmetric<Scalar, LO, GO, Node>::runAtOnce(const Detail::CgBatch<Scalar>& batch) const {
  followRefills();
  return A_.runAtOnce(batch);
}

template <class Scalar, class LO, class GO, class Node>
void PackedSymmetric<Scalar, LO, GO, Node>::sweep(const execution_space& exec, const Scalar* x,
                                                  const Detail::SweepPass<Scalar>& pass) const {
  using namespace Detail;
  auto& matrix = A_.state();
  const Scalar* values = matrix.read();
  followRefills();
  matrix.halo.exchange(exec, x);
  multiplyGhosts(exec, A_.graph().state(), state_->boundary, values, matrix.halo.ghosts(), state_->fromGhosts.data());
  Diagonals<Scalar> product = state_->packed;
  product.x = x;
  std::visit(
      [&](const auto& chosen) {
        sweepRows<Node>("Hedra::packed sweep", exec, reductionComm(*this->getRangeMap()), product.rows, product,
                        chosen);
      },
      pass);
}

#define HEDRA_INSTANCE(S, LO, GO, N) template class PackedSymmetric<S, LO, GO, N>;
HEDRA_INSTANTIATE_SLGN
#undef HEDRA_INSTANCE

}  // namespace Hedra
