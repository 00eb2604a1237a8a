#pragma once
// What Hedra learns about a graph: its rows cut into tiles, and the cheapest way to know each tile's columns.

#include <cstdint>

#include "detail/Hedra_Arrays.hpp"
#include "detail/Hedra_Teams.hpp"

namespace Hedra::Detail {

inline constexpr int tileRows = gpuTeamSize;
inline constexpr int maxTileEntries = 3584;
inline constexpr int segmentEntries = 1024;  // a GPU team's share of a long row
inline constexpr int shapeStride = 8;        // shapes start at multiples of this, and are padded to them

enum class TileKind : std::uint8_t {
  Shaped,  // each row's column offsets are in the table of shapes: no bytes an entry
  Narrow,  // 16-bit distances from the tile's least column: 2 bytes an entry
  Plain,   // the graph's own columns: 4 bytes an entry
  Ragged,  // the same, and one row is much longer than the rest
  Long     // one row that does not fit scratch memory
};

struct alignas(16) Tile {
  std::size_t firstEntry;
  std::size_t
      firstExtra;  // Narrow: into Tiles::narrow. Long: counts the entries of earlier long rows, in whole segments.
  int firstRow, entries;
  int edgeColumn;  // Shaped: the greatest column. Otherwise the least.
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
  bool stagesColumns;  // whether scratch memory has room for a tile's columns beside its values

  KOKKOS_FORCEINLINE_FUNCTION TileRow row(const Tile& tile, int t) const {
    if (tile.kind == TileKind::Shaped) return shapedRow(tile, t);
    const int start = starts[tile.firstRow + t];
    return {start, end(tile, t) - start, 0, columns + tile.firstEntry + start};
  }
  KOKKOS_FORCEINLINE_FUNCTION TileRow shapedRow(const Tile& tile, int t) const {
    const int r = tile.firstRow + t;
    return {starts[r], end(tile, t) - starts[r], r, table + std::ptrdiff_t{shapeStride} * shapes[r]};
  }
  KOKKOS_FORCEINLINE_FUNCTION int end(const Tile& tile, int t) const {
    return t + 1 < tile.rows ? starts[tile.firstRow + t + 1] : tile.entries;
  }
};

template <class Node>
class GraphAnalysis {
 public:
  // Local; on the device. Columns from ownedColumns on are ghosts.
  GraphAnalysis(const std::size_t* offsets, const int* columns, int rows, std::size_t entries, int ownedColumns);

  Tiles view() const {
    return {tiles_.data(), columns_, table_.data(), starts_.data(), shapes_.data(), narrow_.data(), stagesColumns_};
  }

  // The tiles that read no ghost come first. Among them the lean ones, which are all shaped, come first.
  int tiles() const { return static_cast<int>(tiles_.size()); }
  int leanTiles() const { return leanTiles_; }
  int interiorTiles() const { return interiorTiles_; }

  // Whether most tiles read from all over the operand.
  bool scattered() const { return scattered_; }

  std::size_t longRowEntries() const { return longRowEntries_; }
  const DeviceArray<int, Node>& tilesOfSegments() const { return tilesOfSegments_; }
  std::size_t bytes() const { return bytesOf(kept_, tilesOfSegments_, narrow_); }

  // Room for a tile's values, and for the sums of a sweep.
  template <class Scalar>
  int scratchBytes() const {
    return larger(largestTile_, 4 * gpuTeamSize) * static_cast<int>(sizeof(Scalar)) + stagingSlack;
  }

  // Room too for its columns, where they are staged, and for the sums of threads that share a row.
  template <class Scalar>
  int productScratchBytes() const {
    const int columns = stagesColumns_ ? largestColumnBytes_ / stagingSlack * stagingSlack + 4 * stagingSlack : 0;
    return scratchBytes<Scalar>() + columns + gpuTeamSize * static_cast<int>(sizeof(Scalar));
  }

 private:
  const int* columns_;
  Storage<Node> kept_;  // holds the next four arrays
  DeviceArray<Tile, Node> tiles_;
  DeviceArray<std::uint16_t, Node> starts_, shapes_;
  DeviceArray<int, Node> table_, tilesOfSegments_;
  DeviceArray<std::uint16_t, Node> narrow_;
  int leanTiles_ = 0, interiorTiles_ = 0, largestTile_ = 0, largestColumnBytes_ = 0;
  bool stagesColumns_ = false, scattered_ = false;
  std::size_t longRowEntries_ = 0;
};

}  // namespace Hedra::Detail
