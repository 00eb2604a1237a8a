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
  static constexpr int teamsPerMultiprocessor = Products::teamsPerMultiprocessor;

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
        const bool hasRow = team.thread < tile.rows;
        auto staged = products.begin(team, tile);
        for (int j = 0; j < columns.count; ++j) {
          const std::size_t i = tile.firstRow + (hasRow ? team.thread : 0) + j * columns.yStride;
          const auto loaded = mine.load(i);
          const Scalar product = products.onGpu(team, tile, staged, columns.of(x, j));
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
  using Body = TileSweep<Products, Pass, ColumnSet>;
  const GraphAnalysis<Node>& analysis = graph.analysis;
  const int scratch = analysis.template scratchBytes<Scalar>();
  const int interior = analysis.interiorTiles(), boundary = analysis.tiles() - interior;
  const int interiorTeams = teamsFor<Body, Pass>(exec, interior, scratch);
  const int boundaryTeams = boundary == 0 ? 0 : teamsFor<Body, Pass>(exec, boundary, scratch);
  Reduction<Pass, Node> reduction(reductionComm(*graph.crs->getRowMap()));

  halo.start(exec, x, columns.count, columns.xStride);
  const Operand<Scalar> operand{x, halo.ghosts(), graph.columns->owned()};
  const auto launch = [&](int firstTile, int tiles, int firstTeam, int teams) {
    launchTeams(label, exec, teams, scratch,
                Body{{},
                     products,
                     analysis.view().tiles + firstTile,
                     tiles,
                     operand,
                     columns,
                     pass,
                     reduction.partials(interiorTeams + boundaryTeams, firstTeam)});
  };
  launch(0, interior, 0, interiorTeams);
  halo.finish(exec);
  launch(interior, boundary, interiorTeams, boundaryTeams);
  reduction.complete(exec, pass);
}

// A row's values times x at its columns, with several reads of x in flight.
template <class Scalar>
KOKKOS_FORCEINLINE_FUNCTION Scalar shapedRowTimes(const TileRow& row, const Scalar* values, const Operand<Scalar>& x) {
  struct alignas(16) Offsets {
    int of[shapeStride];
  };
  Scalar sum = 0;
  for (int first = 0; first < row.length; first += shapeStride) {
    const Offsets offsets = *reinterpret_cast<const Offsets*>(row.columns + first);
    Scalar xs[shapeStride];
    HEDRA_UNROLL
    for (int u = 0; u < shapeStride; ++u) xs[u] = first + u < row.length ? x(row.base + offsets.of[u]) : 0;
    HEDRA_UNROLL
    for (int u = 0; u < shapeStride; ++u) {
      if (first + u < row.length) sum += values[first + u] * xs[u];
    }
  }
  return sum;
}

}  // namespace Hedra::Detail
