#pragma once
/// \file
/// A structured grid, cut into one box for each rank.

#include <array>

#include "detail/Hedra_GridState.hpp"
#include "detail/Hedra_Tree.hpp"

namespace Hedra {

/// A side of a grid.
enum class Side { XLow, XHigh, YLow, YHigh, ZLow, ZHigh, All };

namespace Detail {

KOKKOS_FORCEINLINE_FUNCTION constexpr bool includes(Side sides, int axis, bool high) {
  return sides == Side::All || static_cast<int>(sides) == 2 * axis + (high ? 1 : 0);
}

template <int Axis>
struct CoordinateAt {
  template <class Point>
  KOKKOS_FORCEINLINE_FUNCTION double operator()(const Point& point) const {
    const Geometry& grid = *point.geometry;
    return grid.lower[Axis] +
           (grid.first[Axis] + point.at[Axis] + (Point::face == Axis ? 0.0 : 0.5)) * grid.spacing[Axis];
  }
};

struct TouchesSide {
  Side sides;

  template <class Point>
  KOKKOS_FORCEINLINE_FUNCTION bool operator()(const Point& point) const {
    const Geometry& grid = *point.geometry;
    bool touches = false;
    for (int axis = 0; axis < Point::dim; ++axis) {
      if (grid.periodic[axis] != 0 || (Point::face != atCell && Point::face != axis)) continue;
      const int position = grid.first[axis] + point.at[axis], last = grid.global[axis] - (Point::face == axis ? 0 : 1);
      touches = touches || (position == 0 && includes(sides, axis, false)) ||
                (position == last && includes(sides, axis, true));
    }
    return touches;
  }
};

// A function of the position on a grid.
template <int Dim, class State, class Function>
struct PositionLeaf : Leaf {
  static constexpr Traits traits{Dim, Location::Anywhere, true, true};
  using node_type = typename State::Map::node_type;
  std::shared_ptr<State> grid;
  Function function;

  struct Bound : Function {
    KOKKOS_FORCEINLINE_FUNCTION void begin() {}
  };
  template <class Exec>
  Bound bind(Binder& binder, const Exec&, Depth) const {
    binder.usesGrid(*grid);
    return {function};
  }
};

template <class T, std::size_t N>
constexpr std::array<T, N> filled(T value) {
  std::array<T, N> all{};
  for (T& each : all) each = value;
  return all;
}

}  // namespace Detail

/// A uniform grid of cells in 1, 2 or 3 dimensions. Copies are cheap and are the same grid.
template <int Dim, class LO = DefaultLocalOrdinal, class GO = DefaultGlobalOrdinal, class Node = DefaultNode>
class Grid {
  static_assert(Dim >= 1 && Dim <= 3, "A grid has 1, 2 or 3 dimensions.");

 public:
  using map_type = Tpetra::Map<LO, GO, Node>;

  /// Collective. Each rank gets at least one cell. `ghosts` is the number of layers that stencils may reach across.
  Grid(const RCP<const Comm>& comm, std::array<int, Dim> cells, std::array<double, Dim> lower = {},
       std::array<double, Dim> upper = Detail::filled<double, Dim>(1), std::array<bool, Dim> periodic = {},
       int ghosts = 1) {
    Detail::GridShape shape{Dim, ghosts, {{1, 1, 1}}, {}, {}, {1, 1, 1}};
    for (int axis = 0; axis < Dim; ++axis) {
      shape.cells[axis] = cells[axis];
      shape.periodic[axis] = periodic[axis] ? 1 : 0;
      shape.lower[axis] = lower[axis];
      shape.upper[axis] = upper[axis];
    }
    state_ = Detail::setUp("Hedra::Grid", *Detail::nonNull(comm, "a communicator"),
                           [&] { return std::make_shared<State>(comm, shape); });
  }

  /// The map of the cells: rank after rank, and within a rank's box with x fastest.
  const RCP<const map_type>& map() const { return state_->map(false); }

  /// The cells along an axis, over all ranks.
  int cells(int axis) const { return state_->shape.cells[axis]; }
  /// The cells of this rank's box along an axis.
  int localCells(int axis) const { return state_->geometry.layout(Detail::atCell).extent[axis]; }
  /// The number of this rank's first cell along an axis.
  int firstCell(int axis) const { return state_->geometry.first[axis]; }
  /// A cell's size along an axis.
  double spacing(int axis) const { return state_->geometry.spacing[axis]; }

  /// An expression for a coordinate: of cell centres among values at cells, and of face centres among values on faces.
  template <int Axis>
  auto coordinate() const {
    static_assert(Axis >= 0 && Axis < Dim, "The grid does not have this axis.");
    return Detail::PositionLeaf<Dim, State, Detail::CoordinateAt<Axis>>{{}, state_, {}};
  }
  /// coordinate<0>()
  auto x() const { return coordinate<0>(); }
  /// coordinate<1>()
  auto y() const { return coordinate<1>(); }
  /// coordinate<2>()
  auto z() const { return coordinate<2>(); }

  /// A mask: the cells that touch a side, or the faces that lie on it. A periodic direction has no sides.
  auto boundary(Side side = Side::All) const {
    if (side != Side::All && static_cast<int>(side) / 2 >= Dim)
      throw Error(
          Detail::text("A grid in ", Dim, " dimension(s) has no side along axis ", static_cast<int>(side) / 2, "."));
    return Detail::PositionLeaf<Dim, State, Detail::TouchesSide>{{}, state_, {side}};
  }

  /// \cond
  using State = Detail::GridState<LO, GO, Node>;
  const std::shared_ptr<State>& state() const { return state_; }
  /// \endcond

 private:
  std::shared_ptr<State> state_;
};

}  // namespace Hedra
