#pragma once
// y = alpha A^T x + beta y, with each column's sum in the order of its rows and so without atomics. A CPU thread
// goes through the rows that reach its band of columns. Where there are no bands, threads gather a column each, through
// a list that takes 8 bytes an entry.

#include "detail/Hedra_GroupSums.hpp"
#include "detail/Hedra_MatrixState.hpp"

namespace Hedra::Detail {

template <class Scalar>
struct ColumnTerms {
  const std::uint64_t* entries;
  unsigned rowBits;
  const Scalar *values, *x;
  Scalar *y, *ghosts;
  int owned;
  Scalar alpha, beta;

  KOKKOS_FORCEINLINE_FUNCTION Scalar term(std::size_t k) const {
    const std::uint64_t entry = entries[k];
    return values[entry >> rowBits] * x[entry & ((std::uint64_t{1} << rowBits) - 1)];
  }
  KOKKOS_FORCEINLINE_FUNCTION Scalar initial(int) const { return 0; }
  KOKKOS_FORCEINLINE_FUNCTION void store(int c, Scalar sum) const {
    if (c < owned) {
      y[c] = alpha * sum + (beta == 0 ? 0 : beta * y[c]);
    } else {
      ghosts[c - owned] = alpha * sum;
    }
  }
};

template <class Scalar>
void scatterRows(const Tiles graph, const Band& band, const Scalar* values, const Scalar* x, Scalar alpha, Scalar* y,
                 Scalar* ghosts, int owned) {
  const Share mine = band.targets;
  for (const Band::Visit visit : band.visits) {
    const Tile tile = graph.tiles[visit.part];
    const Scalar* v = values + tile.firstEntry;
    const int* columns = graph.columns + tile.firstEntry;
    const auto scatter = [&](auto inside) {
      const auto target = [&](int column) -> Scalar& {
        return inside || column < owned ? y[column] : ghosts[column - owned];
      };
      for (std::ptrdiff_t t = 0, start = 0, past = 0; t < tile.rows; ++t, start = past) {
        past = graph.end(tile, static_cast<int>(t));
        std::ptrdiff_t k = start, end = past;
        if (!inside) {
          prefetch(v + k, streamAhead);
          while (k < end && columns[k] < mine.begin) ++k;
          while (k < end && columns[end - 1] >= mine.end) --end;
        }
        const Scalar factor = alpha * x[tile.firstRow + t];
        prefetch(columns + k, streamAhead / 2);
        for (constexpr int step = 4; k + step <= end; k += step) {
          prefetch(v + k, streamAhead);
          for (int u = 0; u < step; ++u) target(columns[k + u]) += v[k + u] * factor;
        }
        for (; k < end; ++k) target(columns[k]) += v[k] * factor;
      }
    };
    visit.shared || tile.readsGhosts ? scatter(std::false_type()) : scatter(std::true_type());
  }
}

// Collective.
template <class Scalar, class LO, class GO, class Node>
void multiplyTransposed(const typename Node::execution_space& exec, MatrixState<Scalar, LO, GO, Node>& A,
                        const Scalar* x, Scalar* y, Scalar alpha, Scalar beta) {
  GraphState<LO, GO, Node>& graph = A.graph.state();
  const int owned = graph.columns->owned(), length = localSize(*graph.columns->domainMap());
  const std::vector<Band>& bands = graph.bands();
  const int first = bands.empty() ? owned : 0;
  forEach<Node>(
      "Hedra::scale", exec, length - first,
      KOKKOS_LAMBDA(int i) { y[first + i] = beta == 0 ? 0 : beta * y[first + i]; });
  if (!bands.empty()) {
    const Scalar* values = A.read();
    std::fill_n(A.halo.ghosts(), graph.columns->size() - owned, 0);
    forEachBand("Hedra::transposed apply", exec, bands, [&](const Band& band) {
      scatterRows(graph.analysis.view(), band, values, x, alpha, y, A.halo.ghosts(), owned);
    });
  } else {
    const auto& columns = graph.transposed();
    sumGroups<Scalar, 1>("Hedra::transposed apply", exec, columns.offsets.data(), graph.columns->size(),
                         columns.items.size(),
                         ColumnTerms<Scalar>{columns.items.data(), graph.rowBits(), A.read(), x, y, A.halo.ghosts(),
                                             owned, alpha, beta});
  }
  A.halo.addToOwners(exec, y);
}

}  // namespace Hedra::Detail
