#include "detail/Hedra_Tiles.hpp"

#include "detail/Hedra_Instantiate.hpp"
#include "detail/Hedra_Shapes.hpp"

namespace Hedra::Detail {
namespace {

// Cuts a stretch of rows into tiles and returns their number. With somewhere to put them, it writes them too.
KOKKOS_INLINE_FUNCTION int cutStretch(const LocalCsr& graph, int begin, int end, int capacity, Tile* tiles) {
  int count = 0;
  for (int r = begin; r < end; ++count) {
    const std::size_t first = graph.offsets[r];
    const int past = lowerBound(graph.offsets, r + 1, r + smaller(tileRows, end - r) + 1, first + capacity + 1) - 1;
    const int rows = larger(past - r, 1), entries = static_cast<int>(graph.offsets[r + rows] - first);
    if (tiles != nullptr) {
      tiles[count] = {
          first, 0, r, entries, 0, static_cast<std::uint16_t>(rows), past == r ? TileKind::Long : TileKind::Plain,
          false};
    }
    r += rows;
  }
  return count;
}

template <class Node>
DeviceArray<Tile, Node> cutIntoTiles(LocalCsr graph, int capacity) {
  constexpr int stretch = 16 * tileRows;
  const int stretches = divideUp(graph.rows, stretch);
  const DeviceArray<int, Node> firstTile("Hedra::tile counts", stretches + 1);
  DeviceArray<Tile, Node> tiles;
  for (const bool counting : {true, false}) {
    Tile* out = tiles.data();
    Kokkos::parallel_for(
        "Hedra::cut tiles", Range<Node>(0, stretches), KOKKOS_LAMBDA(int s) {
          const int begin = s * stretch, end = begin + smaller(+stretch, graph.rows - begin);
          const int count = cutStretch(graph, begin, end, capacity, counting ? nullptr : out + firstTile(s));
          if (counting) firstTile(s) = count;
        });
    if (counting) tiles = uninitialised<Tile, Node>("Hedra::tiles", countsToOffsets<Node>(firstTile));
  }
  return tiles;
}

// Gives each tile the cheapest kind that it allows, and each row its start.
struct ClassifyTiles : TeamBody {
  LocalCsr graph;
  Tile* tiles;
  int ownedColumns;
  const std::uint16_t* shapes;
  std::uint16_t* starts;

  struct Seen {
    int least, greatest, shaped;
  };
  template <class Team>
  KOKKOS_FUNCTION void operator()(const Team& team) const {
    Tile& tile = tiles[team.index];
    Seen mine{INT_MAX, -1, shapes != nullptr ? 1 : 0};
    for (int k = team.thread; k < tile.entries; k += Team::size) {
      const int column = graph.columns[tile.firstEntry + k];
      mine = {smaller(mine.least, column), larger(mine.greatest, column), mine.shaped};
    }
    for (int r = tile.firstRow + team.thread; r < tile.firstRow + tile.rows; r += Team::size) {
      starts[r] = static_cast<std::uint16_t>(graph.offsets[r] - tile.firstEntry);
      if (shapes != nullptr && shapes[r] == noShape) mine.shaped = 0;
    }
    auto* all = static_cast<Seen*>(team.scratch);
    all[team.thread] = mine;
    team.barrier();
    if (team.thread != 0) return;
    for (int t = 1; t < Team::size; ++t) {
      mine = {smaller(mine.least, all[t].least), larger(mine.greatest, all[t].greatest), mine.shaped & all[t].shaped};
    }
    tile.readsGhosts = mine.greatest >= ownedColumns;
    tile.leastColumn = mine.least;
    if (tile.kind == TileKind::Long) return;
    if (mine.shaped != 0) {
      tile.kind = TileKind::Shaped;
    } else if (tile.entries > 0 && mine.greatest - mine.least <= UINT16_MAX) {
      tile.kind = TileKind::Narrow;
    }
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
      narrow[tile.firstExtra + k] = static_cast<std::uint16_t>(columns[tile.firstEntry + k] - tile.leastColumn);
    }
  }
};

// Numbers the entries of one kind of tile and returns how many they are. Tiles past the limit become plain.
template <class Node>
std::size_t numberEntries(const DeviceArray<Tile, Node>& tiles, TileKind kind, std::size_t limit = SIZE_MAX) {
  const auto firsts = uninitialised<std::size_t, Node>("Hedra::tile entries", tiles.size() + 1);
  const Range<Node> all(0, tiles.size());
  Kokkos::parallel_for(
      "Hedra::count tile entries", all,
      KOKKOS_LAMBDA(int t) { firsts(t) = tiles(t).kind == kind ? tiles(t).entries : 0; });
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
bool anyShaped(const DeviceArray<Tile, Node>& tiles) {
  const auto count = static_cast<std::int64_t>(tiles.size());
  return findFirst<Node>(
             count, KOKKOS_LAMBDA(std::int64_t t) { return tiles(t).kind == TileKind::Shaped; }) < count;
}

template <class Node>
int largestInScratch(const DeviceArray<Tile, Node>& tiles) {
  int largest = 0;
  Kokkos::parallel_reduce(
      "Hedra::largest tile", Range<Node>(0, tiles.size()),
      KOKKOS_LAMBDA(int t, int& most) {
        if (tiles(t).kind != TileKind::Long) most = larger(most, tiles(t).entries);
      },
      Kokkos::Max<int>(largest));
  return std::max(largest, 0);
}

// Moves the tiles that read ghosts to the end, and returns the number of the others.
template <class Node>
int interiorFirst(DeviceArray<Tile, Node>& tiles) {
  const DeviceArray<Tile, Node> from = tiles;
  const auto before = uninitialised<int, Node>("Hedra::interior tiles", from.size() + 1);
  const Range<Node> all(0, from.size());
  Kokkos::parallel_for(
      "Hedra::mark interior", all, KOKKOS_LAMBDA(int t) { before(t) = from(t).readsGhosts ? 0 : 1; });
  const int interior = countsToOffsets<Node>(before);
  const auto to = uninitialised<Tile, Node>("Hedra::tiles", from.size());
  Kokkos::parallel_for(
      "Hedra::order tiles", all,
      KOKKOS_LAMBDA(int t) { to(from(t).readsGhosts ? interior + t - before(t) : before(t)) = from(t); });
  tiles = to;
  return interior;
}

}  // namespace

template <class Node>
GraphAnalysis<Node>::GraphAnalysis(const std::size_t* offsets, const int* columns, int rows, std::size_t entries,
                                   int ownedColumns)
    : columns_(columns) {
  if (rows == 0) return;
  const typename Node::execution_space exec;
  const LocalCsr graph{offsets, columns, rows};
  // A few long rows must not size the scratch memory of all teams.
  const auto capacity =
      static_cast<int>(std::clamp<std::size_t>((entries / rows + 2) * tileRows, 1024, maxTileEntries));
  tiles_ = cutIntoTiles<Node>(graph, capacity);
  starts_ = uninitialised<std::uint16_t, Node>("Hedra::row starts", rows);
  const Shapes<Node> shapes = findShapes<Node>(graph, capacity);
  launchTeams("Hedra::classify tiles", exec, tiles(), gpuTeamSize * sizeof(ClassifyTiles::Seen),
              ClassifyTiles{{}, graph, tiles_.data(), ownedColumns, shapes.ofRow.data(), starts_.data()});
  if (anyShaped<Node>(tiles_)) {
    shapes_ = shapes.ofRow;
    table_ = shapes.table;
  }

  // All that is kept stays within a fifth of a double-precision CrsMatrix.
  const std::size_t budget = (entries * (sizeof(double) + sizeof(int)) + rows * sizeof(std::size_t)) / 5;
  const std::size_t room = (budget - std::min(budget, bytes())) / sizeof(std::uint16_t);
  narrow_ =
      uninitialised<std::uint16_t, Node>("Hedra::narrow columns", numberEntries<Node>(tiles_, TileKind::Narrow, room));
  launchTeams("Hedra::narrow columns", exec, tiles(), 0, WriteNarrow{{}, tiles_.data(), columns, narrow_.data()});
  longRowEntries_ = numberEntries<Node>(tiles_, TileKind::Long);
  largestTile_ = largestInScratch<Node>(tiles_);
  interiorTiles_ = interiorFirst<Node>(tiles_);
}

#define HEDRA_INSTANCE(N) template class GraphAnalysis<N>;
HEDRA_INSTANTIATE_N
#undef HEDRA_INSTANCE

}  // namespace Hedra::Detail
