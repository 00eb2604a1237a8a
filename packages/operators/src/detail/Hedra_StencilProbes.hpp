#pragma once
// A stencil operator's expression has a leaf for the unknown, whose values come from the point's probe. With an
// operand as the probe the expression is a product, and with a unit vector it is an entry of the matrix.

#include "Hedra_GridField.hpp"
#include "detail/Hedra_Evaluate.hpp"
#include "detail/Hedra_SweepPasses.hpp"

namespace Hedra::Detail {

template <int Dim, class Node>
struct Unknown : Expression {
  static constexpr Traits traits{Dim, Location::Cells, true, true, true, false, false, Degree::Linear};
  using node_type = Node;

  template <int, int Face, class Visitor>
  static constexpr void visit(Triple at, Triple, int targetFace, Visitor& visitor) {
    visitor(at, Face, targetFace, true);
  }
  template <class Exec>
  Unknown bind(Binder&, const Exec&, Depth) const {
    return {};
  }
  KOKKOS_FORCEINLINE_FUNCTION void begin() {}
  template <class Point>
  KOKKOS_FORCEINLINE_FUNCTION auto operator()(const Point& point) const {
    return point.probe(point.address());
  }
};

// What a rank's points and ghosts are copies of.
template <class GO>
struct GridNumbering {
  Mirrors mirrors;
  const Triple* positions;
  const GO* sources;
  GO first;

  KOKKOS_FORCEINLINE_FUNCTION GO operator()(Address at) const {
    return at.ghost ? sources[at.index] : first + at.index;
  }
};

template <class Scalar, class GO>
struct UnitProbe {
  const GridNumbering<GO>* numbering;
  GO column;

  KOKKOS_FORCEINLINE_FUNCTION Scalar operator()(Address at) const {
    if ((*numbering)(at) != column) return 0;
    return at.ghost ? numbering->mirrors.template apply<Scalar>(numbering->positions[at.index], 1, nullptr) : 1;
  }
};

// Zero, but for what the boundary values put into the ghosts.
template <class Scalar>
struct BoundaryProbe {
  const Mirrors* mirrors;
  const Triple* positions;
  const Scalar* terms;

  KOKKOS_FORCEINLINE_FUNCTION Scalar operator()(Address at) const {
    return at.ghost ? mirrors->apply(positions[at.index], Scalar{0}, terms + 3 * at.index) : 0;
  }
};

// The row products of a box traversal. `Use` evaluates the expression at a point.
template <class Pass, class Bound, class Use>
struct StencilPass : Pass {
  using Scalar = typename Pass::Scalar;
  Bound expression;
  Use use;

  struct Loaded {
    decltype(std::declval<Pass>().load(0)) operands;
    Scalar product;
  };
  KOKKOS_FORCEINLINE_FUNCTION bool begin() {
    expression.begin();
    return Pass::begin();
  }
  template <class Point>
  KOKKOS_FORCEINLINE_FUNCTION Loaded load(const Point& point) const {
    return {Pass::load(point.linear()), static_cast<Scalar>(use(expression, point))};
  }
  template <class Point>
  KOKKOS_FORCEINLINE_FUNCTION auto store(const Point& point, const Loaded& loaded) const {
    return Pass::store(point.linear(), loaded.operands, loaded.product);
  }
};

template <class Scalar>
struct ApplyStencil {
  GridValues<Scalar> x;

  template <class Bound, class Point>
  KOKKOS_FORCEINLINE_FUNCTION auto operator()(const Bound& expression, const Point& point) const {
    return expression(point.with(x));
  }
};

template <class Scalar, class GO>
struct BlockEntryOfStencil {
  GridNumbering<GO> numbering;
  int size, j;

  template <class Bound, class Point>
  KOKKOS_FORCEINLINE_FUNCTION auto operator()(const Bound& expression, const Point& point) const {
    return expression(
        point.with(UnitProbe<Scalar, GO>{&numbering, numbering.first + point.linear() - point.linear() % size + j}));
  }
};

// Any entry of any row, by the slow path.
template <int Dim, class Scalar, class GO, class Bound>
struct StencilEntries {
  Geometry geometry;
  GridNumbering<GO> numbering;
  Bound expression;
  const Triple* offsets;  // of the unknown
  int offsetCount;

  KOKKOS_FUNCTION GridPoint<Dim, atCell, (1 << Dim) - 1> point(int row) const {
    const Triple n = geometry.layout(atCell).extent;
    return {&geometry, {{row % n[0], row / n[0] % n[1], row / (n[0] * n[1])}}};
  }
  KOKKOS_FUNCTION GO column(int row, int k) const { return numbering(point(row).step(offsets[k]).address()); }
  KOKKOS_FUNCTION Scalar entry(int row, GO wanted) const {
    Bound mine = expression;
    mine.begin();
    return static_cast<Scalar>(mine(point(row).with(UnitProbe<Scalar, GO>{&numbering, wanted})));
  }
};

template <class Entries, class GO>
struct ListStencilEntries {
  Entries entries;
  GO *rows, *columns;

  KOKKOS_FUNCTION void operator()(int row) const {
    for (int k = 0; k < entries.offsetCount; ++k) {
      const std::size_t place = static_cast<std::size_t>(row) * entries.offsetCount + k;
      rows[place] = entries.numbering.first + row;
      columns[place] = entries.column(row, k);
    }
  }
};

template <class Entries>
struct FillFromStencil {
  Entries entries;

  template <class Row>
  KOKKOS_FUNCTION void operator()(Row row) const {
    for (int k = 0; k < row.size(); ++k) row[k] = entries.entry(row.index().value, row.globalColumn(k));
  }
};

template <class Entries, class Scalar>
struct OffRankSumsOfStencil {
  Entries entries;
  int rows;
  Scalar* sums;

  KOKKOS_FUNCTION void operator()(int row) const {
    Scalar sum = 0;
    for (int k = 0; k < entries.offsetCount; ++k) {
      const auto column = entries.column(row, k);
      bool counts = column < entries.numbering.first || column >= entries.numbering.first + rows;
      for (int earlier = 0; counts && earlier < k; ++earlier) counts = entries.column(row, earlier) != column;
      if (counts) sum += Math::fabs(entries.entry(row, column));
    }
    sums[row] = sum;
  }
};

template <class Scalar>
struct BoundaryOfStencil {
  Mirrors mirrors;
  const Triple* positions;
  const Scalar* terms;

  template <class Bound, class Point>
  KOKKOS_FORCEINLINE_FUNCTION auto operator()(const Bound& expression, const Point& point) const {
    return expression(point.with(BoundaryProbe<Scalar>{&mirrors, positions, terms}));
  }
};

}  // namespace Hedra::Detail
