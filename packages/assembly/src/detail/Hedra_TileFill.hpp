#pragma once
// Fills a matrix tile by tile. On a GPU a team works on its tile in scratch memory and writes it out coalesced.
// Bytes a row of a shaped tile: 8 an entry, and 4.

#include "Hedra_Row.hpp"
#include "detail/Hedra_GraphState.hpp"

namespace Hedra::Detail {

// Calls fill(row's index, its place) for each row of a tile, whose values are zero by then unless they are kept. The
// zeros go out a line at a time between the rows, where the work on those hides them. The columns are the graph's own,
// since adding a shape's offsets costs a CPU more than reading them.
template <class Scalar, class Fill>
KOKKOS_FORCEINLINE_FUNCTION void fillTileOnCpu(const Tiles& graph, const Tile& tile, Scalar* values, bool keep,
                                               const Fill& fill) {
  constexpr int line = perLine<Scalar>;
  const std::uint16_t* starts = graph.starts + tile.firstRow;
  const int* columns = graph.columns + tile.firstEntry;
  Scalar* zeroed = values + (keep ? tile.entries : tile.entries % line);
  for (Scalar* first = values; !keep && first < zeroed; ++first) *first = 0;
  for (int t = 1, start = 0; t <= tile.rows; ++t) {
    const int end = t < tile.rows ? starts[t] : tile.entries;
    for (; zeroed < values + end; zeroed += line) {
      prefetch(zeroed, streamAhead);
      prefetch(columns + (zeroed - values), streamAhead / 2);
      for (int l = 0; l < line; ++l) zeroed[l] = 0;
    }
    fill(tile.firstRow + t - 1, TileRow{start, end - start, 0, columns + start});
    start = end;
  }
}

// A GPU team's threads call work(team, graph, tile, values), and between them fill the tile's values. A CPU thread
// calls work.onCpu(index, place, values) for each row.
template <class Scalar, class Work>
struct TileFill : TeamBody {
  static constexpr int teamsPerMultiprocessor = Work::teamsPerMultiprocessor;
  Tiles graph;
  Pieces tiles;
  Scalar* values;
  bool keep;
  Work work;

  template <class Team>
  KOKKOS_FUNCTION void operator()(const Team& team) const {
    if constexpr (Team::size == 1) {
      const Work mine = work;  // a copy that no store can alias
      const Share share = tiles.of(team.index);
      for (int t = share.begin; t < share.end; ++t) {
        const Tile tile = graph.tiles[t];
        Scalar* out = values + tile.firstEntry;
        fillTileOnCpu(graph, tile, out, keep, [&](int r, const TileRow& row) { mine.onCpu(r, row, out + row.start); });
      }
    } else {
      const Tile tile = graph.tiles[team.index];
      if (tile.kind == TileKind::Long) return inPlace(team, tile);
      Scalar *out = values + tile.firstEntry, *staged = static_cast<Scalar*>(team.scratch);
      if (keep) {
        staged = team.beginStaging(out, tile.entries);
        team.endStaging();
      } else {
        for (int k = team.thread; k < tile.entries; k += Team::size) staged[k] = 0;
        team.barrier();
      }
      work(team, graph, tile, staged);
      team.barrier();
      for (int k = team.thread - placeInLine(out); k < tile.entries; k += Team::size) {
        if (k >= 0) out[k] = staged[k];
      }
    }
  }

 private:
  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION void inPlace(const Team& team, const Tile tile) const {
    Scalar* out = values + tile.firstEntry;
    if (!keep) {
      for (int k = team.thread; k < tile.entries; k += Team::size) out[k] = 0;
    }
    team.barrier();
    work(team, graph, tile, out);
  }
};

// The work that calls a functor once for each row.
template <class Scalar, class LO, class GO, class Node, class Functor>
struct EachRow : TeamBody {
  Numbering<LO, GO, Node> numbering;
  Functor functor;

  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(const Team& team, const Tiles& graph, const Tile& tile,
                                              Scalar* values) const {
    HEDRA_ROLLED
    for (int t = team.thread; t < tile.rows; t += Team::size) {
      const TileRow row = graph.row(tile, t);
      functor(Row<Scalar, LO, GO, Node>(tile.firstRow + t, values + row.start, row, numbering));
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION void onCpu(int r, const TileRow& row, Scalar* values) const {
    functor(Row<Scalar, LO, GO, Node>(r, values, row, numbering));
  }
};

template <class Scalar, class Node, class Work>
void fillTiles(const char* label, const typename Node::execution_space& exec, const GraphAnalysis<Node>& analysis,
               Scalar* values, Combine combine, const Work& work) {
  const Pieces tiles(exec, analysis.tiles());
  launchTeams(label, exec, tiles.teams(), analysis.template scratchBytes<Scalar>(),
              TileFill<Scalar, Work>{{}, analysis.view(), tiles, values, combine == Combine::Add, work});
}

}  // namespace Hedra::Detail
