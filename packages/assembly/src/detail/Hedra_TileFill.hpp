#pragma once
// Fills a matrix tile by tile. On a GPU a team works on its tile in scratch memory and writes it out coalesced.
// Bytes a row of a shaped tile: 8 an entry, and 4.

#include "Hedra_Row.hpp"
#include "detail/Hedra_GraphState.hpp"

namespace Hedra::Detail {

// All threads call work(team, graph, tile, values), and between them fill the tile's values.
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
      const TileFill mine = *this;  // a copy that no store can alias
      const Share share = tiles.of(team.index);
      for (int t = share.begin; t < share.end; ++t) mine.inPlace(team, graph.tiles[t]);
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

// While a CPU works on a row, the values that the next tile will zero are on their way.
template <class Scalar>
KOKKOS_FORCEINLINE_FUNCTION void prefetchNextTile(const Tile& tile, const Scalar* row, int length) {
  prefetchRun(row, length, smaller(tile.entries, +maxTileEntries) * static_cast<int>(sizeof(Scalar)));
}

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
      prefetchNextTile(tile, values + row.start, row.length);
      functor(Row<Scalar, LO, GO, Node>(tile.firstRow + t, values + row.start, row, numbering));
    }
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
