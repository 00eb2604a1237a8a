#include "detail/Hedra_Tiles.hpp"

#include "detail/Hedra_Instantiate.hpp"
#include "detail/Hedra_Shapes.hpp"

namespace Hedra::Detail {
namespace {

// A team cuts a stretch of rows into tiles. It counts them or, with somewhere to put them, writes them.
struct CutTiles : TeamBody {
  static constexpr int stretch = 16 * tileRows, scratchBytes = (stretch + 1) * sizeof(std::size_t) + stagingSlack;
  LocalCsr graph;
  int capacity;
  int* firstTile;
  Tile* tiles;

  template <class Team>
  KOKKOS_FUNCTION void operator()(const Team& team) const {
    const int begin = team.index * stretch, length = smaller(+stretch, graph.rows - begin);
    const std::size_t* offsets = graph.offsets + begin;
    if constexpr (Team::size > 1) {
      offsets = team.beginStaging(offsets, length + 1);
      team.endStaging();
    }
    if (team.thread != 0) return;
    Tile* out = tiles != nullptr ? tiles + firstTile[team.index] : nullptr;
    int count = 0;
    for (int r = 0, rows = 0; r < length; r += rows, ++count) {
      const std::size_t first = offsets[r];
      int past = r + smaller(+tileRows, length - r);
      if (offsets[past] > first + capacity) past = lowerBound(offsets, r + 1, past, first + capacity + 1) - 1;
      // A tile that cannot have a row for each thread gets a number of rows that the threads can share evenly.
      const int fitting = larger(past - r, 1);
      rows = past == length ? fitting : tileRows / divideUp(+tileRows, fitting);
      const int entries = static_cast<int>(offsets[r + rows] - first);
      const TileKind kind = past == r ? TileKind::Long : TileKind::Plain;
      if (out != nullptr) out[count] = {first, 0, begin + r, entries, 0, static_cast<std::uint16_t>(rows), kind, false};
    }
    if (out == nullptr) firstTile[team.index] = count;
  }
};

struct Census {
  int shaped, largest;  // the number of shaped tiles, and the most entries of one that fits scratch memory
  int scattered;        // the number of other tiles whose columns span most of the operand
  int anyNarrow, anyLong, anyGhosts;
};

// Gives each tile the cheapest kind that it allows, and each row its start.
struct ClassifyTiles : TeamBody {
  LocalCsr graph;
  Tile* tiles;
  int ownedColumns;
  const std::uint16_t* shapes;
  std::uint16_t* starts;
  Census* census;

  struct Seen {
    int least, greatest, shaped, longest;
  };
  template <class Team>
  KOKKOS_FUNCTION void operator()(const Team& team) const {
    Tile& tile = tiles[team.index];
    Seen mine{INT_MAX, -1, shapes != nullptr ? 1 : 0, 0};
    for (int k = team.thread; k < tile.entries; k += Team::size) {
      const int column = graph.columns[tile.firstEntry + k];
      mine = {smaller(mine.least, column), larger(mine.greatest, column), mine.shaped, 0};
    }
    for (int r = tile.firstRow + team.thread; r < tile.firstRow + tile.rows; r += Team::size) {
      starts[r] = static_cast<std::uint16_t>(graph.offsets[r] - tile.firstEntry);
      if (shapes != nullptr && shapes[r] == noShape) mine.shaped = 0;
      mine.longest = larger(mine.longest, graph.length(r));
    }
    auto* all = static_cast<Seen*>(team.scratch);
    all[team.thread] = mine;
    team.barrier();
    if (team.thread != 0) return;
    for (int t = 1; t < Team::size; ++t) {
      mine = {smaller(mine.least, all[t].least), larger(mine.greatest, all[t].greatest), mine.shaped & all[t].shaped,
              larger(mine.longest, all[t].longest)};
    }
    tile.readsGhosts = mine.greatest >= ownedColumns;
    tile.edgeColumn = mine.least;
    if (tile.readsGhosts) raise(census->anyGhosts, 1);
    if (tile.kind == TileKind::Long) return raise(census->anyLong, 1);
    raise(census->largest, tile.entries);
    if (mine.shaped == 0 && mine.greatest > mine.least + std::int64_t{ownedColumns / 2})
      Kokkos::atomic_add(&census->scattered, 1);
    if (mine.shaped != 0) {
      Kokkos::atomic_add(&census->shaped, 1);
      tile.kind = TileKind::Shaped;
      tile.edgeColumn = mine.greatest;
    } else if (mine.longest > 32 + 3 * tile.entries / tile.rows) {
      tile.kind = TileKind::Ragged;
    } else if (tile.entries > 0 && mine.greatest - mine.least <= UINT16_MAX) {
      tile.kind = TileKind::Narrow;
      raise(census->anyNarrow, 1);
    }
  }

  KOKKOS_FUNCTION static void raise(int& most, int value) {
    if (Kokkos::volatile_load(&most) < value) Kokkos::atomic_fetch_max(&most, value);
  }
};

struct WriteNarrow : TeamBody {
  const Tile* tiles;
  const int* columns;
  std::uint16_t* narrow;

  template <class Team>
  KOKKOS_FUNCTION void operator()(const Team& team) const {
    const Tile tile = tiles[team.index];
    if (tile.kind != TileKind::Narrow) return;
    for (int k = team.thread; k < tile.entries; k += Team::size) {
      narrow[tile.firstExtra + k] = static_cast<std::uint16_t>(columns[tile.firstEntry + k] - tile.edgeColumn);
    }
  }
};

// Numbers the entries of one kind of tile and returns how many they are. Tiles past the limit become plain.
// Each tile starts at a multiple of the unit.
template <class Node>
std::size_t numberEntries(const DeviceArray<Tile, Node>& tiles, TileKind kind, std::size_t unit,
                          std::size_t limit = SIZE_MAX) {
  const auto firsts = uninitialised<std::size_t, Node>("Hedra::tile entries", tiles.size() + 1);
  const Range<Node> all(0, tiles.size());
  Kokkos::parallel_for(
      "Hedra::count tile entries", all,
      KOKKOS_LAMBDA(int t) { firsts(t) = tiles(t).kind == kind ? (tiles(t).entries + unit - 1) / unit * unit : 0; });
  const std::size_t total = countsToOffsets<Node>(firsts);
  Kokkos::parallel_for(
      "Hedra::number tile entries", all, KOKKOS_LAMBDA(int t) {
        if (tiles(t).kind != kind) return;
        tiles(t).firstExtra = firsts(t);
        if (firsts(t + 1) > limit) tiles(t).kind = TileKind::Plain;
      });
  return std::min(total, limit);
}

template <class Node>
int mostColumnBytes(const DeviceArray<Tile, Node>& tiles) {
  int largest = 0;
  Kokkos::parallel_reduce(
      "Hedra::largest tile", Range<Node>(0, tiles.size()),
      KOKKOS_LAMBDA(int t, int& most) {
        const TileKind kind = tiles(t).kind;
        most = larger(most, (kind == TileKind::Narrow ? 2 : kind == TileKind::Plain ? 4 : 0) * tiles(t).entries);
      },
      Kokkos::Max<int>(largest));
  return largest;
}

template <class Node>
DeviceArray<int, Node> listSegments(const DeviceArray<Tile, Node>& tiles, std::size_t segments) {
  const auto tileOf = uninitialised<int, Node>("Hedra::tiles of segments", segments);
  Kokkos::parallel_for(
      "Hedra::list segments", Range<Node>(0, tiles.size()), KOKKOS_LAMBDA(int t) {
        if (tiles(t).kind != TileKind::Long) return;
        for (int s = 0; s < divideUp(tiles(t).entries, +segmentEntries); ++s)
          tileOf(tiles(t).firstExtra / segmentEntries + s) = t;
      });
  return tileOf;
}

// Moves the tiles that read no ghost, or only the lean ones among them, to the front, and returns their number.
template <class Node>
int interiorFirst(const DeviceArray<Tile, Node>& tiles, bool onlyLean) {
  Storage<Node> room;
  DeviceArray<Tile, Node> from;
  DeviceArray<int, Node> before;
  std::tie(from, before) = carve<Node, Tile, int>(room, "Hedra::interior tiles", {tiles.size(), tiles.size() + 1});
  const Range<Node> all(0, tiles.size());
  Kokkos::parallel_for(
      "Hedra::mark interior", all, KOKKOS_LAMBDA(int t) {
        from(t) = tiles(t);
        before(t) = !from(t).readsGhosts && (!onlyLean || from(t).kind == TileKind::Shaped) ? 1 : 0;
      });
  const int front = countsToOffsets<Node>(before);
  Kokkos::parallel_for(
      "Hedra::order tiles", all,
      KOKKOS_LAMBDA(int t) { tiles(before(t + 1) > before(t) ? before(t) : front + t - before(t)) = from(t); });
  return front;
}

}  // namespace

template <class Node>
GraphAnalysis<Node>::GraphAnalysis(const std::size_t* offsets, const int* columns, int rows, std::size_t entries,
                                   int ownedColumns)
    : columns_(columns) {
  if (rows == 0) return;
  const typename Node::execution_space exec;
  const LocalCsr graph{offsets, columns, rows};
  // A few long rows must not size the scratch memory of all teams, and a small graph must still fill a GPU.
  constexpr int fewestTiles = 512;
  const auto capacity = static_cast<int>(
      std::clamp<std::size_t>(std::min((entries / rows + 2) * tileRows, entries / fewestTiles), 1024, maxTileEntries));
  const int stretches = divideUp(rows, +CutTiles::stretch);
  Storage<Node> passing;
  const auto [firstTile, counts, searchRoom] = carve<Node, int, Census, int>(
      passing, "Hedra::analysing", {stretches + std::size_t{1}, 1, ShapeSearch::roomFor(rows)});
  Kokkos::deep_copy(exec, passing, 0);
  const auto cut = [&, places = firstTile.data()](Tile* out) {
    launchTeams("Hedra::cut tiles", exec, stretches, CutTiles::scratchBytes,
                CutTiles{{}, graph, capacity, places, out});
  };
  cut(nullptr);
  const ShapeSearch search(graph, searchRoom.data());
  const std::size_t tableLength = findShapes<Node>(search, entries, capacity), perRow = rows;
  const std::size_t count = countsToOffsets<Node>(firstTile);
  std::tie(tiles_, table_, starts_, shapes_) = carve<Node, Tile, int, std::uint16_t, std::uint16_t>(
      kept_, "Hedra::tiles", {count, tableLength, perRow, tableLength > 0 ? perRow : 0});
  cut(tiles_.data());
  if (tableLength > 0) writeShapes<Node>(search, shapes_.data(), table_.data());
  launchTeams("Hedra::classify tiles", exec, tiles(), gpuTeamSize * sizeof(ClassifyTiles::Seen),
              ClassifyTiles{{},
                            graph,
                            tiles_.data(),
                            ownedColumns,
                            tableLength > 0 ? shapes_.data() : nullptr,
                            starts_.data(),
                            counts.data()});
  const Census census = valueAt(counts, 0);
  largestTile_ = census.largest;
  scattered_ = census.scattered > tiles() / 2;
  if (census.anyNarrow != 0) {
    // All that is kept stays within a fifth of a double-precision CrsMatrix.
    const std::size_t budget = (entries * (sizeof(double) + sizeof(int)) + rows * sizeof(std::size_t)) / 5;
    const std::size_t room = (budget - std::min(budget, bytes())) / sizeof(std::uint16_t);
    constexpr int pair = 2;  // narrow columns are staged as ints
    narrow_ = uninitialised<std::uint16_t, Node>("Hedra::narrow columns",
                                                 numberEntries<Node>(tiles_, TileKind::Narrow, pair, room));
    launchTeams("Hedra::narrow columns", exec, tiles(), 0, WriteNarrow{{}, tiles_.data(), columns, narrow_.data()});
  }
  if (census.anyLong != 0) longRowEntries_ = numberEntries<Node>(tiles_, TileKind::Long, segmentEntries);
  // A few unshaped tiles must not cost all teams scratch memory.
  stagesColumns_ = census.shaped < tiles() - tiles() / 4;
  if (stagesColumns_) largestColumnBytes_ = mostColumnBytes<Node>(tiles_);
  // Lean tiles are worth a launch of their own if they are many, and small enough that more teams then fit.
  constexpr int manyTiles = 16384;
  if (isGpu<typename Node::execution_space> && census.shaped >= manyTiles && largestTile_ <= maxTileEntries / 2)
    leanTiles_ = census.shaped == tiles() && census.anyGhosts == 0 ? tiles() : interiorFirst<Node>(tiles_, true);
  interiorTiles_ = census.anyGhosts != 0 ? interiorFirst<Node>(tiles_, false) : tiles();
  if (isGpu<typename Node::execution_space> && longRowEntries_ > 0)
    tilesOfSegments_ = listSegments<Node>(tiles_, longRowEntries_ / segmentEntries);
}

#define HEDRA_INSTANCE(N) template class GraphAnalysis<N>;
HEDRA_INSTANTIATE_N
#undef HEDRA_INSTANCE

}  // namespace Hedra::Detail
