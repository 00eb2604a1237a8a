#pragma once
// The products of a tile whose values a row functor computes, for TileSweep. A row's values exist only in scratch
// memory, or, for a row too long for that, in a buffer. `Use` turns a row into a number.

#include "detail/Hedra_ProductsOnCpu.hpp"
#include "detail/Hedra_TileFill.hpp"
#include "detail/Hedra_TileSweep.hpp"

namespace Hedra::Detail {

template <class Scalar, class LO, class GO, class Node, class Functor, class Use>
struct ComputedProducts {
  static constexpr int teamsPerMultiprocessor = 8;
  static constexpr bool hasLeanForm = false;
  Tiles graph;
  Numbering<LO, GO, Node> numbering;
  Scalar* longRows;
  Functor functor;
  Use use;

  template <class Exec, class ColumnSet>
  void prepare(const Exec&, const Operand<Scalar>&, const ColumnSet&, bool) const {}

  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION bool begin(const Team&, const Tile&) const {
    return true;
  }

  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION Scalar onGpu(const Team& team, const Tile& tile, bool, const Operand<Scalar>& x,
                                           int) const {
    if (team.thread >= tile.rows) return 0;
    const TileRow row = graph.row(tile, team.thread);
    if (tile.kind == TileKind::Long) return compute(tile, 0, row, longRows + tile.firstExtra, x);
    return compute(tile, team.thread, row, static_cast<Scalar*>(team.scratch) + row.start, x);
  }

  KOKKOS_FUNCTION void onCpu(const Tile& tile, const Operand<Scalar>& x, Scalar* scratch, Scalar* sums) const {
    Scalar* values = tile.kind == TileKind::Long ? longRows + tile.firstExtra : scratch;
    fillTileOnCpu(graph, tile, values, false, [&](int r, const TileRow& row) {
      functor(Row<Scalar, LO, GO, Node>(r, values + row.start, row, numbering));
      if constexpr (!Use::multiplies) sums[r - tile.firstRow] = use(numbering, tile, r, row, values + row.start, x);
    });
    if constexpr (Use::multiplies && !HEDRA_ON_GPU) tileTimes(graph, tile, values, x, sums);
  }

 private:
  KOKKOS_FORCEINLINE_FUNCTION Scalar compute(const Tile& tile, int t, const TileRow& row, Scalar* values,
                                             const Operand<Scalar>& x) const {
    for (int k = 0; k < row.length; ++k) values[k] = 0;
    functor(Row<Scalar, LO, GO, Node>(tile.firstRow + t, values, row, numbering));
    return use(numbering, tile, tile.firstRow + t, row, values, x);
  }
};

struct TimesOperand {
  static constexpr bool multiplies = true;

  template <class Numbers, class Scalar>
  KOKKOS_FORCEINLINE_FUNCTION Scalar operator()(const Numbers&, const Tile& tile, int, const TileRow& row,
                                                const Scalar* values, const Operand<Scalar>& x) const {
    if (tile.kind == TileKind::Shaped) return rowTimes(row, ShapeBatch{row.columns}, values, x);
    Scalar sum = 0;
    for (int k = 0; k < row.length; ++k) sum += values[k] * x(row.base + row.columns[k]);
    return sum;
  }
};

// The entry in column j of the row's diagonal block or, if the size is zero, the magnitudes in other ranks' columns.
struct RowSummary {
  static constexpr bool multiplies = false;
  int size, j;

  template <class Numbers, class Scalar>
  KOKKOS_FUNCTION Scalar operator()(const Numbers& numbering, const Tile&, int r, const TileRow& row,
                                    const Scalar* values, const Operand<Scalar>&) const {
    const int wanted = size > 0 ? numbering.diagonalColumn(r - r % size + j) : -1;
    Scalar sum = 0;
    for (int k = 0; k < row.length; ++k) {
      const int column = row.base + row.columns[k];
      if (column == wanted) sum += values[k];
      if (size == 0 && numbering.rows.getLocalElement(numbering.columns.getGlobalElement(column)) < 0)
        sum += Math::fabs(values[k]);
    }
    return sum;
  }
};

}  // namespace Hedra::Detail
