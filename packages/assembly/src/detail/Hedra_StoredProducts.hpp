#pragma once
// The products of a tile whose values are stored, for TileSweep.
// Bytes an entry: 8 in a shaped tile, 10 in a narrow one and 12 in a plain one. Bytes a row: 4, and x and the pass's.

#include "detail/Hedra_ProductsOnCpu.hpp"
#include "detail/Hedra_TileSweep.hpp"

namespace Hedra::Detail {

// For shaped tiles that read no ghost, on a GPU. It needs so few registers that more teams wait for memory at once.
template <class Scalar>
struct LeanProducts {
  static constexpr int teamsPerMultiprocessor = 12;
  Tiles graph;
  const Scalar* values;

  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION const Scalar* begin(const Team& team, const Tile& tile) const {
    return team.beginStaging(values + tile.firstEntry, tile.entries);
  }

  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION Scalar onGpu(const Team& team, const Tile& tile, const Scalar* staged,
                                           const Operand<Scalar>& x, int) const {
    const TileRow row = graph.shapedRow(tile, smaller(team.thread, tile.rows - 1));
    team.endStaging();
    return rowTimes(row, ShapeBatch{row.columns}, staged + row.start, OwnedOperand<Scalar>{x.owned});
  }
};

template <class Scalar>
struct StoredProducts {
  static constexpr int teamsPerMultiprocessor = 8;
  static constexpr bool hasLeanForm = true;
  Tiles graph;
  const Scalar* values;
  int scratchBytes, segments;
  const int* tilesOfSegments;
  Scalar* segmentSums;

  template <class Node>
  StoredProducts(const GraphAnalysis<Node>& analysis, const Scalar* stored, Scalar* sums)
      : graph(analysis.view()),
        values(stored),
        scratchBytes(analysis.template productScratchBytes<Scalar>()),
        segments(analysis.tilesOfSegments().extent_int(0)),
        tilesOfSegments(analysis.tilesOfSegments().data()),
        segmentSums(sums) {}

  LeanProducts<Scalar> lean() const { return {graph, values}; }

  // On a GPU many teams share a long row: before a sweep, each sums one segment of it for one column.
  template <class ColumnSet>
  struct SumSegments : TeamBody {
    StoredProducts products;
    Operand<Scalar> x;
    ColumnSet columns;
    bool readsGhosts;

    template <class Team>
    KOKKOS_FUNCTION void operator()(const Team& team) const {
      const int j = team.index / products.segments, segment = team.index % products.segments;
      const Tile tile = products.graph.tiles[products.tilesOfSegments[segment]];
      if (tile.readsGhosts != readsGhosts) return;
      const int first = (segment - static_cast<int>(tile.firstExtra / segmentEntries)) * segmentEntries;
      Scalar sum = 0;
      products.forTerms(team, tile, first, first + smaller(+segmentEntries, tile.entries - first), columns.of(x, j),
                        [&](int, Scalar term) { sum += term; });
      sum = acrossTeam<PassBase<Scalar, 1>>(team, {{sum}})[0];
      if (team.thread == 0) products.segmentSums[team.index] = sum;
    }
  };

  template <class Exec, class ColumnSet>
  void prepare([[maybe_unused]] const Exec& exec, [[maybe_unused]] const Operand<Scalar>& x,
               [[maybe_unused]] const ColumnSet& columns, [[maybe_unused]] bool readsGhosts) const {
    if constexpr (isGpu<Exec>)
      launchTeams("Hedra::long rows", exec, segments * columns.count, gpuTeamSize * sizeof(Scalar),
                  SumSegments<ColumnSet>{{}, *this, x, columns, readsGhosts});
  }

  // Where a tile has few rows, `parts` threads share each.
  struct Staged {
    TileRow row;
    const Scalar* values;
    int part, parts;
  };

  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION Staged begin(const Team& team, const Tile& tile) const {
    const Scalar* from = values + tile.firstEntry;
    if (!byRows(tile)) return {graph.row(tile, smaller(team.thread, tile.rows - 1)), from, 0, 1};
    const bool shared = tile.rows <= Team::size / 2;
    const int part = shared ? team.thread / tile.rows : team.thread < tile.rows ? 0 : 1;
    Staged staged{graph.row(tile, team.thread - part * tile.rows), team.beginStaging(from, tile.entries), part,
                  shared ? Team::size / tile.rows : 1};
    if (tile.kind == TileKind::Narrow) {
      staged.row.base = tile.edgeColumn;
      staged.row.columns = team.beginStaging(reinterpret_cast<const int*>(graph.narrow + tile.firstExtra),
                                             divideUp(tile.entries, 2), afterValues(tile));
    } else if (tile.kind == TileKind::Plain) {
      staged.row.columns = team.beginStaging(graph.columns + tile.firstEntry, tile.entries, afterValues(tile));
    }
    if (part >= staged.parts) staged.row.length = 0;
    return staged;
  }

  // Called by all threads; each gets its own row's product.
  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION Scalar onGpu(const Team& team, const Tile& tile, const Staged& staged,
                                           const Operand<Scalar>& x, int j) const {
    if (!byRows(tile)) return byEntries(team, tile, staged.row, x, j);
    team.endStaging();
    const TileRow& row = staged.row;
    const Scalar* v = staged.values + row.start;
    Scalar sum = 0;
    if (tile.kind == TileKind::Shaped && !tile.readsGhosts) {
      sum = rowTimes(row, ShapeBatch{row.columns}, v, From{x.owned}, staged.part, staged.parts);
    } else if (tile.kind == TileKind::Shaped) {
      sum = rowTimes(row, ShapeBatch{row.columns}, v, x, staged.part, staged.parts);
    } else if (tile.kind == TileKind::Narrow) {
      const auto* columns = reinterpret_cast<const std::uint16_t*>(row.columns);
      sum = rowTimes(row, ListBatch<std::uint16_t>{columns + row.start}, v, x, staged.part, staged.parts);
    } else {
      sum = rowTimes(row, ListBatch<int>{row.columns + row.start}, v, x, staged.part, staged.parts);
    }
    if (staged.parts == 1) return sum;
    Scalar* sums = static_cast<Scalar*>(team.scratch) + scratchBytes / sizeof(Scalar) - Team::size;
    sums[team.thread] = sum;
    team.barrier();
    if (staged.part != 0) return 0;
    for (int part = 1; part < staged.parts; ++part) sum += sums[team.thread + part * tile.rows];
    return sum;
  }

  KOKKOS_FUNCTION void onCpu(const Tile& tile, const Operand<Scalar>& x, Scalar*, Scalar* sums) const {
    if constexpr (!HEDRA_ON_GPU) tileTimes(graph, tile, values + tile.firstEntry, x, sums);
  }

 private:
  using From = OwnedOperand<Scalar>;

  KOKKOS_FORCEINLINE_FUNCTION bool byRows(const Tile& tile) const {
    return tile.kind == TileKind::Shaped || (graph.stagesColumns && tile.kind < TileKind::Ragged);
  }
  KOKKOS_FORCEINLINE_FUNCTION static int afterValues(const Tile& tile) {
    return (tile.entries * static_cast<int>(sizeof(Scalar)) / stagingSlack + 2) * stagingSlack;
  }

  // Threads share out some of a tile's entries, and call use(entry, its value times x).
  template <class Team, class Use>
  KOKKOS_FORCEINLINE_FUNCTION void forTerms(const Team& team, const Tile& tile, int begin, int end,
                                            const Operand<Scalar>& x, const Use& use) const {
    constexpr int inFlight = 4;
    for (int first = begin + team.thread; first < end; first += inFlight * Team::size) {
      int columns[inFlight];
      Scalar held[inFlight];
      HEDRA_UNROLL
      for (int u = 0; u < inFlight; ++u) {
        const std::size_t k = tile.firstEntry + smaller(first + u * Team::size, end - 1);
        columns[u] = graph.columns[k];
        held[u] = values[k];
      }
      HEDRA_UNROLL
      for (int u = 0; u < inFlight; ++u) held[u] *= x(columns[u]);
      HEDRA_UNROLL
      for (int u = 0; u < inFlight; ++u) {
        if (first + u * Team::size < end) use(first + u * Team::size, held[u]);
      }
    }
  }

  // For rows that may differ much in length.
  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION Scalar byEntries(const Team& team, const Tile& tile, const TileRow& row,
                                               const Operand<Scalar>& x, int j) const {
    Scalar sum = 0;
    if (tile.kind == TileKind::Long) {
      const Scalar* sums = segmentSums + j * segments + tile.firstExtra / segmentEntries;
      for (int s = team.thread; s < divideUp(tile.entries, +segmentEntries); s += Team::size) sum += sums[s];
      return acrossTeam<PassBase<Scalar, 1>>(team, {{sum}})[0];
    }
    auto* terms = static_cast<Scalar*>(team.scratch);
    team.barrier();
    forTerms(team, tile, 0, tile.entries, x, [&](int k, Scalar term) { terms[k] = term; });
    team.barrier();
    if (team.thread >= tile.rows) return 0;
    for (int k = 0; k < row.length; ++k) sum += terms[row.start + k];
    return sum;
  }
};

}  // namespace Hedra::Detail
