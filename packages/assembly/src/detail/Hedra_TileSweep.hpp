#pragma once
// Forms A x tile by tile and hands each row's product to a sweep pass (see Hedra_SweepPasses.hpp).
// `Products` knows where a tile's values come from: it has a member for GPU teams and one for CPU threads.

#include "detail/Hedra_GraphState.hpp"
#include "detail/Hedra_SweepPasses.hpp"

namespace Hedra::Detail {

// Several operands and results, a stride apart.
struct Columns {
  int count = 1;
  std::size_t xStride = 0, ghostStride = 0, yStride = 0;

  template <class Scalar>
  KOKKOS_FORCEINLINE_FUNCTION Operand<Scalar> of(const Operand<Scalar>& first, int j) const {
    return {first.owned + j * xStride, first.ghosts + j * ghostStride, first.ownedCount};
  }
};

struct OneColumn {
  static constexpr int count = 1;
  static constexpr std::size_t xStride = 0, yStride = 0;

  template <class Scalar>
  KOKKOS_FORCEINLINE_FUNCTION Operand<Scalar> of(const Operand<Scalar>& first, int) const {
    return first;
  }
};

template <class Products, class Pass, class ColumnSet>
struct TileSweep : TeamBody {
  using Scalar = typename Pass::Scalar;
  static constexpr int teamsPerMultiprocessor = Products::teamsPerMultiprocessor, mostWaves = 8;

  Products products;
  const Tile* tiles;
  int count;
  Operand<Scalar> x;
  ColumnSet columns;
  Pass pass;
  Partials<Scalar> partials;

  template <class Team>
  KOKKOS_FUNCTION void operator()(const Team& team) const {
    Pass mine = pass;
    if (!mine.begin()) return;
    auto totals = Pass::nothing();
    if constexpr (Team::size == 1) {
      const Share share(team, count);
      Scalar sums[tileRows];
      for (int t = share.begin; t < share.end; ++t) {
        const Tile tile = tiles[t];
        for (int j = 0; j < columns.count; ++j) {
          products.onCpu(tile, columns.of(x, j), static_cast<Scalar*>(team.scratch), sums);
          const WithProduct<Pass, StoredProduct<Scalar>> rows{mine, {sums, tile.firstRow + j * columns.yStride}};
          runOnCpu(rows, 0, tile.rows, Itself{}, totals);
        }
      }
    } else {
      for (int t = team.index; t < count; t += team.count) {
        const Tile tile = tiles[t];
        // A later team's tile, and the part of x that no earlier tile has read, start their way from memory now.
        constexpr int ahead = 2048;
        if (team.thread == 0 && t < count - ahead) prefetch(tiles + t + ahead);
        if (tile.kind == TileKind::Shaped && !tile.readsGhosts && team.thread <= tile.edgeColumn)
          prefetch(x.owned + tile.edgeColumn - team.thread);
        const bool hasRow = team.thread < tile.rows;
        auto staged = products.begin(team, tile);
        for (int j = 0; j < columns.count; ++j) {
          const std::size_t i = tile.firstRow + (hasRow ? team.thread : 0) + j * columns.yStride;
          const auto loaded = mine.load(i);
          const Scalar product = products.onGpu(team, tile, staged, columns.of(x, j), j);
          if (hasRow) Pass::accumulate(totals, mine.store(i, loaded, product));
        }
        team.barrier();
      }
    }
    partials.contribute(team, mine, totals);
  }
};

// Collective. The tiles that need no ghost run while the ghosts travel.
template <class LO, class GO, class Node, class Scalar, class Products, class Pass, class ColumnSet = OneColumn>
void sweepTiles(const char* label, const typename Node::execution_space& exec, const GraphState<LO, GO, Node>& graph,
                Halo<Scalar, Node>& halo, const Products& products, const Scalar* x, const Pass& pass,
                const ColumnSet& columns = {}) {
  const GraphAnalysis<Node>& analysis = graph.analysis;
  const int scratch = analysis.template productScratchBytes<Scalar>();
  const auto lean = [&] {
    if constexpr (Products::hasLeanForm && isGpu<typename Node::execution_space>)
      return products.lean();
    else
      return products;
  }();
  // Three launches at most: lean tiles, the other interior ones, and those that read ghosts.
  const int firstTile[] = {0, Products::hasLeanForm ? analysis.leanTiles() : 0, analysis.interiorTiles(),
                           analysis.tiles()};
  int firstTeam[4] = {};
  const auto plan = [&](int part, const auto& source) {
    using Body = TileSweep<std::decay_t<decltype(source)>, Pass, ColumnSet>;
    const int tiles = firstTile[part + 1] - firstTile[part];
    const bool needed = tiles > 0 || (part == 1 && analysis.tiles() == 0);  // a reduction needs a team
    firstTeam[part + 1] = firstTeam[part] + (needed ? teamsFor<Body, Pass>(exec, tiles, scratch) : 0);
  };
  plan(0, lean);
  plan(1, products);
  plan(2, products);
  Reduction<Pass, Node> reduction(reductionComm(*graph.crs->getRowMap()));

  halo.start(exec, x, columns.count, columns.xStride);
  const Operand<Scalar> operand{x, halo.ghosts(), graph.columns->owned()};
  const auto launch = [&](int part, const auto& source) {
    using Body = TileSweep<std::decay_t<decltype(source)>, Pass, ColumnSet>;
    launchTeams(label, exec, firstTeam[part + 1] - firstTeam[part], scratch,
                Body{{},
                     source,
                     analysis.view().tiles + firstTile[part],
                     firstTile[part + 1] - firstTile[part],
                     operand,
                     columns,
                     pass,
                     reduction.partials(firstTeam[3], firstTeam[part])});
  };
  launch(0, lean);
  products.prepare(exec, operand, columns, false);
  launch(1, products);
  halo.finish(exec);
  if (firstTile[3] > firstTile[2]) products.prepare(exec, operand, columns, true);
  launch(2, products);
  reduction.complete(exec, pass);
}

// A row's values times x at its columns, with several reads of x in flight. Threads that share a row take turns at
// batches of shapeStride entries. batch(first) gives the columns of one, less the row's base.
template <class Scalar, class Batch, class Reader>
KOKKOS_FORCEINLINE_FUNCTION Scalar rowTimes(const TileRow& row, const Batch& batch, const Scalar* values,
                                            const Reader& x, int part = 0, int parts = 1) {
  Scalar sum = 0;
  for (int first = part * shapeStride; first < row.length; first += parts * shapeStride) {
    const auto columns = batch(first);
    Scalar xs[shapeStride];
    HEDRA_UNROLL
    for (int u = 0; u < shapeStride; ++u) xs[u] = first + u < row.length ? x(row.base + columns.of[u]) : 0;
    HEDRA_UNROLL
    for (int u = 0; u < shapeStride; ++u) {
      if (first + u < row.length) sum += values[first + u] * xs[u];
    }
  }
  return sum;
}

struct ShapeBatch {
  struct alignas(16) Offsets {
    int of[shapeStride];
  };
  const int* shape;

  KOKKOS_FORCEINLINE_FUNCTION Offsets operator()(int first) const {
    return *reinterpret_cast<const Offsets*>(shape + first);
  }
};

template <class Index>
struct ListBatch {
  const Index* of;

  KOKKOS_FORCEINLINE_FUNCTION ListBatch operator()(int first) const { return {of + first}; }
};

}  // namespace Hedra::Detail
