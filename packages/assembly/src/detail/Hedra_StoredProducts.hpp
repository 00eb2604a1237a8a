#pragma once
// The products of a tile whose values are stored, for TileSweep.
// Bytes an entry: 8 in a shaped tile, 10 in a narrow one and 12 in a plain one. Bytes a row: 4, and x and the pass's.

#include "detail/Hedra_TileSweep.hpp"

namespace Hedra::Detail {

template <class Scalar>
struct StoredProducts {
#ifndef HEDRA_X_TEAMS
#define HEDRA_X_TEAMS 8
#endif
  static constexpr int teamsPerMultiprocessor = HEDRA_X_TEAMS;
  Tiles graph;
  const Scalar* values;

  struct Staged {
    TileRow row;
    const Scalar* values;
  };

  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION Staged begin(const Team& team, const Tile& tile) const {
    const Scalar* from = values + tile.firstEntry;
    if (tile.kind == TileKind::Shaped) from = team.beginStaging(from, tile.entries);
    return {graph.row(tile, smaller(team.thread, tile.rows - 1)), from};
  }

  // Called by all threads; each gets its own row's product.
  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION Scalar onGpu(const Team& team, const Tile& tile, const Staged& staged,
                                           const Operand<Scalar>& x) const {
    if (tile.kind == TileKind::Shaped) {
      team.endStaging();
      return team.thread < tile.rows ? shapedRowTimes(staged.row, staged.values + staged.row.start, x) : 0;
    }
    // Without shapes, threads share out the entries, so that columns are read coalesced and rows may differ in length.
    auto* terms = static_cast<Scalar*>(team.scratch);
    const bool isLong = tile.kind == TileKind::Long;
    constexpr int inFlight = 4;
    Scalar sum = 0;
    team.barrier();
    for (int first = team.thread; first < tile.entries; first += inFlight * Team::size) {
      int columns[inFlight];
      Scalar held[inFlight];
      HEDRA_UNROLL
      for (int u = 0; u < inFlight; ++u) {
        const int k = smaller(first + u * Team::size, tile.entries - 1);
        columns[u] = tile.kind == TileKind::Narrow ? tile.leastColumn + graph.narrow[tile.firstExtra + k]
                                                   : graph.columns[tile.firstEntry + k];
        held[u] = staged.values[k];
      }
      HEDRA_UNROLL
      for (int u = 0; u < inFlight; ++u) held[u] *= x(columns[u]);
      HEDRA_UNROLL
      for (int u = 0; u < inFlight; ++u) {
        if (first + u * Team::size >= tile.entries) break;
        if (isLong) {
          sum += held[u];
        } else {
          terms[first + u * Team::size] = held[u];
        }
      }
    }
    if (isLong) return acrossTeam<PassBase<Scalar, 1>>(team, {{sum}})[0];
    team.barrier();
    if (team.thread >= tile.rows) return 0;
    for (int k = 0; k < staged.row.length; ++k) sum += terms[staged.row.start + k];
    return sum;
  }

  KOKKOS_FUNCTION void onCpu(const Tile& tile, const Operand<Scalar>& x, Scalar*, Scalar* sums) const {
    if (tile.readsGhosts) return rowByRow(tile, graph.columns + tile.firstEntry, x, sums);
    if (tile.kind == TileKind::Shaped) return shapedOnCpu(tile, x.owned, sums);
    if (tile.kind == TileKind::Narrow)
      return rowByRow(tile, graph.narrow + tile.firstExtra, From{x.owned + tile.leastColumn}, sums);
    rowByRow(tile, graph.columns + tile.firstEntry, From{x.owned}, sums);
  }

 private:
  struct From {
    const Scalar* x;
    KOKKOS_FORCEINLINE_FUNCTION Scalar operator()(int column) const { return x[column]; }
  };

  template <class Index, class Reader>
  KOKKOS_FUNCTION void rowByRow(const Tile& tile, const Index* columns, const Reader x, Scalar* sums) const {
    const Scalar* v = values + tile.firstEntry;
    const std::uint16_t* starts = graph.starts + tile.firstRow;
    for (int t = 0, k = 0; t < tile.rows; ++t) {
      const int end = t + 1 < tile.rows ? starts[t + 1] : tile.entries;
      Scalar even = 0, odd = 0;
      for (; k + 1 < end; k += 2) {
        even += v[k] * x(columns[k]);
        odd += v[k + 1] * x(columns[k + 1]);
      }
      if (k < end) even += v[k] * x(columns[k]);
      k = end;
      sums[t] = even + odd;
    }
  }

  // Consecutive rows of one shape read x consecutively, so they go through the vector unit together.
  template <int lanes>
  KOKKOS_FORCEINLINE_FUNCTION static void sameShape(const TileRow& row, const Scalar* v, const Scalar* x,
                                                    Scalar* sums) {
    Scalar sum[lanes] = {};
    v += row.start;
    for (int k = 0; k < row.length; ++k) {
      const Scalar* xs = x + row.base + row.columns[k];
      for (int l = 0; l < lanes; ++l) sum[l] += v[l * row.length + k] * xs[l];
    }
    for (int l = 0; l < lanes; ++l) sums[l] = sum[l];
  }

  KOKKOS_FUNCTION void shapedOnCpu(const Tile& tile, const Scalar* x, Scalar* sums) const {
    constexpr int lanes = 8;
    const Scalar* v = values + tile.firstEntry;
    const std::uint16_t* shapes = graph.shapes + tile.firstRow;
    for (int t = 0; t < tile.rows;) {
      int end = t + 1;
      while (end < tile.rows && shapes[end] == shapes[t]) ++end;
      for (; t + lanes <= end; t += lanes) sameShape<lanes>(graph.row(tile, t), v, x, sums + t);
      for (; t + 2 <= end; t += 2) sameShape<2>(graph.row(tile, t), v, x, sums + t);
      for (; t < end; ++t) sameShape<1>(graph.row(tile, t), v, x, sums + t);
    }
  }
};

}  // namespace Hedra::Detail
