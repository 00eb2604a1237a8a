#pragma once
// Calls a functor once for each row. On a GPU a thread works on its row in scratch memory and the team writes the tile
// out coalesced. Bytes a row of a shaped tile: 8 an entry, and 4.

#include "Hedra_Row.hpp"
#include "detail/Hedra_GraphState.hpp"

namespace Hedra::Detail {

template <class Scalar, class LO, class GO, class Node, class Functor>
struct TileFill : TeamBody {
  Tiles graph;
  int tiles;
  Numbering<LO, GO, Node> numbering;
  Scalar* values;
  bool keep;
  Functor functor;

  template <class Team>
  KOKKOS_FUNCTION void operator()(const Team& team) const {
    if constexpr (Team::size == 1) {
      const Share share(team, tiles);
      const TileFill mine = *this;  // a copy that no store can alias
      for (int t = share.begin; t < share.end; ++t) mine.inPlace(team, graph.tiles[t]);
    } else {
      const Tile tile = graph.tiles[team.index];
      if (tile.kind == TileKind::Long) return inPlace(team, tile);
      Scalar* staged = static_cast<Scalar*>(team.scratch);
      const TileRow row = graph.row(tile, smaller(team.thread, tile.rows - 1));
      if (keep) {
        staged = team.beginStaging(values + tile.firstEntry, tile.entries);
        team.endStaging();
      } else {
        for (int k = team.thread; k < tile.entries; k += Team::size) staged[k] = 0;
        team.barrier();
      }
      if (team.thread < tile.rows) call(tile.firstRow + team.thread, staged, row);
      team.barrier();
      Scalar* out = values + tile.firstEntry;
      for (int k = team.thread; k < tile.entries; k += Team::size) out[k] = staged[k];
    }
  }

 private:
  KOKKOS_FORCEINLINE_FUNCTION void call(int index, Scalar* tileValues, const TileRow& row) const {
    functor(Row<Scalar, LO, GO, Node>(index, tileValues + row.start, row, numbering));
  }

  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION void inPlace(const Team& team, const Tile tile) const {
    Scalar* out = values + tile.firstEntry;
    if (!keep) {
      for (int k = team.thread; k < tile.entries; k += Team::size) out[k] = 0;
    }
    team.barrier();
    for (int t = team.thread; t < tile.rows; t += Team::size) call(tile.firstRow + t, out, graph.row(tile, t));
  }
};

template <class Scalar, class LO, class GO, class Node, class Functor>
void fillTiles(const char* label, const typename Node::execution_space& exec, const GraphState<LO, GO, Node>& graph,
               Scalar* values, Combine combine, const Functor& functor) {
  using Body = TileFill<Scalar, LO, GO, Node, Functor>;
  const int tiles = graph.analysis.tiles(), scratch = graph.analysis.template scratchBytes<Scalar>();
  launchTeams(label, exec, teamsFor<Body, PassBase<Scalar, 0>>(exec, tiles, scratch), scratch,
              Body{{}, graph.analysis.view(), tiles, graph.finder.numbering, values, combine == Combine::Add, functor});
}

}  // namespace Hedra::Detail
