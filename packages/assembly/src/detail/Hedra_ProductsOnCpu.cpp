#include "detail/Hedra_ProductsOnCpu.hpp"

#include "detail/Hedra_Caches.hpp"
#include "detail/Hedra_Instantiate.hpp"
#include "detail/Hedra_Register.hpp"

namespace Hedra::Detail {
namespace {

// Goes through entries k, ..., end - 1 two registers at a time. The last step ends with the row and drops the terms
// that it repeats, because the branches of a remainder are mispredicted where rows differ in length.
template <class Scalar, class Index, class Reader>
inline Scalar oneRowTimes(const Scalar* values, const Index* columns, std::ptrdiff_t k, std::ptrdiff_t end,
                          const Reader& x) {
  using R = Register<Scalar>;
  constexpr int step = 2 * R::lanes;
  if (end - k < step) {
    Scalar sum = 0;
    for (; k < end; ++k) sum += values[k] * x(columns[k]);
    return sum;
  }
  const auto terms = [&](std::ptrdiff_t first) {
    typename R::Type xs{};
    for (int l = 0; l < R::lanes; ++l) xs[l] = x(columns[first + l]);
    return R::at(values + first) * xs;
  };
  typename R::Type low{}, high{};
  const std::ptrdiff_t last = end - step, repeated = (k - end) & (step - 1);
  for (; k < last; k += step) {
    prefetch(values + k, streamAhead);
    low += terms(k);
    high += terms(k + R::lanes);
  }
  low += R::clearFirst(repeated, terms(last));
  high += R::clearFirst(repeated - R::lanes, terms(last + R::lanes));
  return R::sum(low + high);
}

template <class Scalar, class Index, class Reader>
void rowByRowTimes(const Tiles& graph, const Tile& tile, const Scalar* values, const Index* columns, const Reader x,
                   Scalar* sums) {
  const std::uint16_t* ends = graph.starts + tile.firstRow + 1;
  const std::ptrdiff_t last = tile.rows - 1, entries = tile.entries;
  for (std::ptrdiff_t t = 0, start = 0; t <= last; ++t) {
    const std::ptrdiff_t end = t < last ? ends[t] : entries;
    prefetch(columns + start, streamAhead / 2);
    sums[t] = oneRowTimes(values, columns, start, end, x);
    start = end;
  }
}

// Consecutive rows of one shape read x consecutively, so they go through the vector unit together. Their values are
// loaded a register at a time and transposed, which gets more of the memory's bandwidth than loads of one value do.
template <int lanes, class Scalar>
void lanesTimes(const Scalar* values, const int* shape, std::ptrdiff_t length, const Scalar* x, Scalar* sums) {
  using R = Register<Scalar>;
  typename R::Type sum[lanes / R::lanes] = {};
  const auto add = [&](std::ptrdiff_t k, const auto& valueOfRow) {
    prefetch(values + k * lanes, streamAhead);
    for (int first = 0; first < lanes; first += R::lanes) {
      typename R::Type factors{};
      for (int l = 0; l < R::lanes; ++l) factors[l] = valueOfRow(first + l);
      sum[first / R::lanes] += factors * R::at(x + shape[k] + first);
    }
  };
  std::ptrdiff_t k = 0;
  for (; k + R::lanes <= length; k += R::lanes) {
    typename R::Type rows[lanes];
    for (int l = 0; l < lanes; ++l) rows[l] = R::at(values + l * length + k);
    for (int u = 0; u < R::lanes; ++u) add(k + u, [&](int l) { return rows[l][u]; });
  }
  for (; k < length; ++k) add(k, [&](int l) { return values[l * length + k]; });
  if (length > 0) prefetch(x + shape[length - 1], streamAhead / 4);  // no earlier row has read the last column
  std::memcpy(sums, sum, sizeof sum);
}

// Where the rows that follow row t and have its shape end.
int endOfRun(const std::uint16_t* shapes, int t, int rows) {
  constexpr int step = 4;
  int end = t + 1;
  while (end + step <= rows && std::memcmp(shapes + end - 1, shapes + end, step * sizeof *shapes) == 0) end += step;
  while (end < rows && shapes[end] == shapes[t]) ++end;
  return end;
}

template <class Scalar>
void shapedTimes(const Tiles graph, const Tile tile, const Scalar* values, const Scalar* x, Scalar* sums) {
  constexpr int lanes = 8;
  for (const std::uint16_t* ofRows : {graph.shapes, graph.starts})
    prefetchRun(ofRows + tile.firstRow, tile.rows, streamAhead / 8);
  x += tile.firstRow;
  for (int t = 0, end = 0; t < tile.rows; t = end) {
    end = endOfRun(graph.shapes + tile.firstRow, t, tile.rows);
    const TileRow row = graph.shapedRow(tile, t);
    const std::ptrdiff_t length = row.length;
    const Scalar* v = values + row.start;
    if (end - t < lanes) {
      for (; t < end; ++t, v += length) sums[t] = oneRowTimes(v, row.columns, 0, length, OwnedOperand<Scalar>{x + t});
      continue;
    }
    // The last rows share their lanes with some that are done.
    for (int next = t; next < end; next += lanes) {
      const int first = smaller(next, end - lanes);
      lanesTimes<lanes>(v + (first - t) * length, row.columns, length, x + first, sums + first);
    }
  }
}

}  // namespace

template <class Scalar>
void tileTimes(const Tiles& graph, const Tile& tile, const Scalar* values, const Operand<Scalar>& x, Scalar* sums) {
  using From = OwnedOperand<Scalar>;
  const int* columns = graph.columns + tile.firstEntry;
  if (tile.readsGhosts) return rowByRowTimes(graph, tile, values, columns, x, sums);
  if (tile.kind == TileKind::Shaped) return shapedTimes(graph, tile, values, x.owned, sums);
  if (tile.kind != TileKind::Narrow) return rowByRowTimes(graph, tile, values, columns, From{x.owned}, sums);
  const std::uint16_t* narrow = graph.narrow + tile.firstExtra;
  const Scalar* near = x.owned + tile.edgeColumn;
  prefetchRun(near + narrow[tile.entries - 1], tile.rows, streamAhead / 4);  // what later tiles will read first
  rowByRowTimes(graph, tile, values, narrow, From{near}, sums);
}

#define HEDRA_INSTANCE(S, ...) template void tileTimes(const Tiles&, const Tile&, const S*, const Operand<S>&, S*);
HEDRA_WITH_SCALARS()
#undef HEDRA_INSTANCE

}  // namespace Hedra::Detail
