#pragma once
// A graph's columns cut into one band for each CPU thread, with the tiles that reach each band.

#include <algorithm>
#include <vector>

#include "detail/Hedra_Tiles.hpp"

namespace Hedra::Detail {

struct ColumnBand {
  struct Visit {
    int tile;
    bool inside;  // whether the tile's columns are all owned, and all in the band
  };
  Share columns;
  std::vector<Visit> visits;  // in the order of the tiles
};

// The graph is in host memory. There are no bands if they would read it more than twice over, or if a tile that they
// share has a row whose columns do not ascend, which Tpetra allows.
inline std::vector<ColumnBand> columnBands(const Tiles& graph, int tiles, std::size_t entries, const Pieces& columns) {
  std::vector<ColumnBand> bands;
  bands.reserve(columns.teams());
  for (int b = 0; b < columns.teams(); ++b) bands.push_back({columns.of(b), {}});
  std::size_t read = 0;
  for (int n = 0; n < tiles; ++n) {
    const Tile& tile = graph.tiles[n];
    if (tile.entries == 0) continue;
    const int* listed = graph.columns + tile.firstEntry;
    const auto [least, greatest] = std::minmax_element(listed, listed + tile.entries);
    const int first = *least / columns.each, last = *greatest / columns.each;
    read += std::size_t{1} * tile.entries * (last - first + 1);
    if (read > 2 * entries) return {};
    for (int t = 0, start = 0; first < last && t < tile.rows; start = graph.end(tile, t++)) {
      if (!std::is_sorted(listed + start, listed + graph.end(tile, t))) return {};
    }
    for (int b = first; b <= last; ++b) bands[b].visits.push_back({n, first == last && !tile.readsGhosts});
  }
  return bands;
}

}  // namespace Hedra::Detail
