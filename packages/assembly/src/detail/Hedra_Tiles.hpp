#pragma once
// What Hedra learns about a graph: its rows cut into tiles, and the cheapest way to know each tile's columns.

#include <cstdint>

#include "detail/Hedra_Arrays.hpp"
#include "detail/Hedra_Teams.hpp"

namespace Hedra::Detail {

inline constexpr int tileRows = gpuTeamSize;
inline constexpr int maxTileEntries = 3584;
inline constexpr int shapeStride = 8;  // shapes start at multiples of this, and are padded to them

enum class TileKind : std::uint8_t {
  Shaped,  // each row's column offsets are in the table of shapes: no bytes an entry
  Narrow,  // 16-bit distances from the tile's least column: 2 bytes an entry
  Plain,   // the graph's own columns: 4 bytes an entry
  Long     // one row that does not fit scratch memory
};

struct alignas(16) Tile {
  std::size_t firstEntry;
  std::size_t firstExtra;  // Narrow: into Tiles::narrow. Long: counts the entries of earlier long rows.
  int firstRow, entries, leastColumn;
  std::uint16_t rows;
  TileKind kind;
  bool readsGhosts;
};

// One row's place in its tile, and its columns: base + columns[k].
struct TileRow {
  int start, length, base;
  const int* columns;
};

// The analysis as kernels see it.
struct Tiles {
  const Tile* tiles;
  const int *columns, *table;
  const std::uint16_t *starts, *shapes, *narrow;

  KOKKOS_FORCEINLINE_FUNCTION TileRow row(const Tile& tile, int t) const {
    const int r = tile.firstRow + t, start = starts[r],
              length = (t + 1 < tile.rows ? starts[r + 1] : tile.entries) - start;
    if (tile.kind == TileKind::Shaped) return {start, length, r, table + shapeStride * shapes[r]};
    return {start, length, 0, columns + tile.firstEntry + start};
  }
};

template <class Node>
class GraphAnalysis {
 public:
  // Local; on the device. Columns from ownedColumns on are ghosts.
  GraphAnalysis(const std::size_t* offsets, const int* columns, int rows, std::size_t entries, int ownedColumns);

  Tiles view() const {
    return {tiles_.data(), columns_, table_.data(), starts_.data(), shapes_.data(), narrow_.data()};
  }

  // The tiles that read no ghost come first.
  int tiles() const { return static_cast<int>(tiles_.size()); }
  int interiorTiles() const { return interiorTiles_; }

  std::size_t longRowEntries() const { return longRowEntries_; }
  std::size_t bytes() const { return bytesOf(tiles_, table_, starts_, shapes_, narrow_); }

  // Room for a tile, and for the sums of a sweep.
  template <class Scalar>
  int scratchBytes() const {
    return larger(largestTile_, 4 * gpuTeamSize) * static_cast<int>(sizeof(Scalar)) + stagingSlack;
  }

 private:
  const int* columns_;
  DeviceArray<Tile, Node> tiles_;
  DeviceArray<int, Node> table_;
  DeviceArray<std::uint16_t, Node> starts_, shapes_, narrow_;
  int interiorTiles_ = 0, largestTile_ = 0;
  std::size_t longRowEntries_ = 0;
};

}  // namespace Hedra::Detail
