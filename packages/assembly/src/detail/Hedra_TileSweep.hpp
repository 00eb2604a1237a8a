#pragma once
// Forms A x tile by tile and hands each row's product to a sweep pass (see Hedra_SweepPasses.hpp).
// `Products` knows where a tile's values come from: it has a member for GPU teams and one for CPU threads.

#include "detail/Hedra_GraphState.hpp"
#include "detail/Hedra_Pointwise.hpp"
#include "detail/Hedra_SweepPasses.hpp"

namespace Hedra::Detail {

// Several operands and results, a stride apart.
struct Columns {
  int count = 1;
  std::size_t xStride = 0, ghostStride = 0, yStride = 0;
  int together = count;  // how many go through a tile at once; it divides the count

  template <class Scalar>
  KOKKOS_FORCEINLINE_FUNCTION Operand<Scalar> of(const Operand<Scalar>& first, int j) const {
    return {first.owned + j * xStride, first.ghosts + j * ghostStride, first.ownedCount};
  }
};

struct OneColumn {
  static constexpr int count = 1, together = 1;
  static constexpr std::size_t xStride = 0, yStride = 0;

  template <class Scalar>
  KOKKOS_FORCEINLINE_FUNCTION Operand<Scalar> of(const Operand<Scalar>& first, int) const {
    return first;
  }
};

// A piece is a tile. On a GPU it is a tile and one group of the columns that go together.
template <class Scalar, class Products, class ColumnSet = OneColumn>
struct TileSweep : TraversalBase {
  static constexpr int teamsPerMultiprocessor = Products::teamsPerMultiprocessor, piecesEach = 3;

  Products products;
  const Tile* tiles;
  int count;
  Operand<Scalar> x;
  ColumnSet columns;

  template <class Team, class Pass>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(const Team& team, Share share, const Pass& pass,
                                              typename Pass::Totals& totals) const {
    if constexpr (Team::size == 1) {
      Scalar sums[tileRows];
      for (int first = 0; first < columns.count; first += columns.together) {
        for (int t = share.begin; t < share.end; ++t) {
          const Tile tile = tiles[t];
          for (int j = first; j < first + columns.together; ++j) {
            products.onCpu(tile, columns.of(x, j), static_cast<Scalar*>(team.scratch), sums);
            runOnCpu(WithProducts<Pass>{pass, sums, tile.firstRow + j * columns.yStride}, 0, tile.rows, Itself{},
                     totals);
          }
        }
      }
    } else {
      HEDRA_ROLLED
      for (int piece = share.begin; piece < share.end; ++piece) {
        const int group = columns.together < columns.count ? piece / count : 0, t = piece - group * count;
        const Tile tile = tiles[t];
        // A later team's tile, and the part of x that no earlier tile has read, start their way from memory now.
        constexpr int ahead = 8192;
        if (team.thread == 0 && t < count - ahead) prefetch(tiles + t + ahead);
        if (tile.kind == TileKind::Shaped && !tile.readsGhosts && team.thread <= tile.edgeColumn)
          prefetch(x.owned + tile.edgeColumn - team.thread);
        const bool hasRow = team.thread < tile.rows;
        auto staged = products.begin(team, tile);
        for (int j = group * columns.together; j < (group + 1) * columns.together; ++j) {
          const std::size_t i = tile.firstRow + (hasRow ? team.thread : 0) + j * columns.yStride;
          const auto loaded = pass.load(i);
          const Scalar product = products.onGpu(team, tile, staged, columns.of(x, j), j);
          if (hasRow) Pass::accumulate(totals, pass.store(i, loaded, product));
        }
        team.barrier();
      }
    }
  }
};

// Collective. The tiles that need no ghost run while the ghosts travel.
template <class LO, class GO, class Node, class Scalar, class Products, class Pass, class ColumnSet = OneColumn>
void sweepTiles(const char* label, const typename Node::execution_space& exec, const GraphState<LO, GO, Node>& graph,
                Halo<Scalar, Node>& halo, const Products& products, const Scalar* x, const Pass& pass,
                const ColumnSet& columns = {}) {
  const GraphAnalysis<Node>& analysis = graph.analysis;
  halo.start(exec, x, columns.count, columns.xStride);
  const Operand<Scalar> operand{x, halo.ghosts(), graph.columns->owned()};
  const auto over = [&](const auto& source, int begin, int end, bool needed) {
    using Sweep = TileSweep<Scalar, std::decay_t<decltype(source)>, ColumnSet>;
    const int count = end - begin,
              groups = isGpu<typename Node::execution_space> ? columns.count / columns.together : 1;
    return PassLaunch(exec, Sweep{{{}, count * groups}, source, analysis.view().tiles + begin, count, operand, columns},
                      pass, needed);
  };
  constexpr bool anyLean = Products::hasLeanForm && isGpu<typename Node::execution_space>;
  const int leanTiles = anyLean ? analysis.leanTiles() : 0;
  auto lean = [&] {
    if constexpr (anyLean)
      return over(products.lean(), 0, leanTiles, false);
    else
      return over(products, 0, 0, false);
  }();
  auto interior = over(products, leanTiles, analysis.interiorTiles(), analysis.tiles() == 0);
  auto boundary = over(products, analysis.interiorTiles(), analysis.tiles(), false);

  Reduction<Pass, Node> reduction(reductionComm(*graph.crs->getRowMap()));
  const int teams = lean.teams + interior.teams + boundary.teams;
  const int scratch = analysis.template productScratchBytes<Scalar>();
  lean.launch(label, exec, reduction.partials(teams), scratch);
  products.prepare(exec, operand, columns, false);
  interior.launch(label, exec, reduction.partials(teams, lean.teams), scratch);
  halo.finish(exec);
  if (boundary.teams > 0) products.prepare(exec, operand, columns, true);
  boundary.launch(label, exec, reduction.partials(teams, lean.teams + interior.teams), scratch);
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
