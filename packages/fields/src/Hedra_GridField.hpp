#pragma once
/// \file
/// Values at the cells or on the faces of a grid.

#include "Hedra_Field.hpp"
#include "detail/Hedra_FieldState.hpp"
#include "detail/Hedra_Pointwise.hpp"

namespace Hedra {
namespace Detail {

template <class Scalar>
struct BoundGridField {
  GridValues<Scalar> values;

  KOKKOS_FORCEINLINE_FUNCTION void begin() {}
  template <class Point>
  KOKKOS_FORCEINLINE_FUNCTION Scalar operator()(const Point& point) const {
    if constexpr (std::is_same_v<Point, FlatPoint> || std::is_same_v<Point, IndexedPoint>) {
      return values.owned[point.index];
    } else {
      return values(point.address());
    }
  }
};

}  // namespace Detail

/// A field of a grid: see CellField and FaceField. Copies are cheap and are the same field; `<<=` assigns values.
/// Its ghosts are exchanged when a stencil needs them and they are out of date. Making one is collective, and so is
/// assigning to one: all ranks must do so, or none.
template <Location Where, int Dim, class Scalar, class LO, class GO, class Node>
class GridField : public Expression {
  static constexpr bool onFaces = Where == Location::Faces;

 public:
  using grid_type = Grid<Dim, LO, GO, Node>;
  using vector_type = Tpetra::Vector<Scalar, LO, GO, Node>;

  /// Zeros. The name appears in errors, in the transfer log and in VTK files.
  GridField(const std::string& name, const grid_type& grid) : GridField(name, grid, nullptr) {}

  /// Wraps a vector on the grid's map, without copying it.
  GridField(const std::string& name, const grid_type& grid, vector_type& values) : GridField(name, grid, &values) {}

  /// Local. The values, to read. Faces are numbered one direction after another.
  const vector_type& values() const { return state_->values; }

  /// Collective. The values, for a solver or Tpetra to write. As they can then change unseen, the ghosts are from now
  /// on exchanged for every stencil, like those of a wrapped vector.
  vector_type& vector() const {
    state_->exposed = true;
    return state_->values;
  }

  /// The name.
  const std::string& name() const { return state_->name; }
  /// The grid.
  const grid_type& grid() const { return grid_; }

  /// Collective. Prescribes the value on a side, as a number or as a device function of the Dim coordinates. It is
  /// evaluated now, also up to the ghosts' depth past the side's edges.
  template <class Value>
  void setDirichlet(Side side, const Value& value) const {
    setBoundary(side, true, value);
  }

  /// The same for the derivative along the outward normal. Every side starts as a Neumann one with the value zero.
  template <class Value>
  void setNeumann(Side side, const Value& derivative) const {
    setBoundary(side, false, derivative);
  }

  /// \cond
  using State = Detail::FieldState<Scalar, LO, GO, Node>;
  static constexpr Detail::Traits traits{Dim, Where, true};
  static constexpr bool assignable = true;
  using node_type = Node;

  State& state() const { return *state_; }

  template <int, int Face, class Visitor>
  static constexpr void visit(Detail::Triple at, Detail::Triple, int targetFace, Visitor& visitor) {
    visitor(at, Face, targetFace, false);
  }
  Detail::BoundGridField<Scalar> bind(Detail::Binder& binder, const typename Node::execution_space& exec,
                                      Detail::Depth depth) const {
    using Detail::Depth;
    const Scalar* data = Detail::readable(state_->values);
    binder.usesGrid(*state_->grid);
    binder.reads(Detail::Footprint::dense(data, Detail::lengthOf(state_->values)), depth);
    const bool needsGhosts = depth == Depth::Shifted || (depth == Depth::OwnFaces && !state_->grid->ownsAllFaces());
    return {{data, needsGhosts ? state_->ghosts(exec) : nullptr}};
  }
  Detail::BoundArray<Scalar> bindTarget(Detail::Binder& binder) const {
    Scalar* data = Detail::writable(state_->values);
    binder.usesGrid(*state_->grid);
    binder.writes(Detail::Footprint::dense(data, Detail::lengthOf(state_->values)));
    state_->valuesChanged();
    return {data};
  }
  /// \endcond

 private:
  GridField(const std::string& name, const grid_type& grid, const vector_type* wrapped)
      : grid_(grid), state_(Detail::guarded(*grid.state()->comm, [&] {
          return std::make_shared<State>(name, grid.state(), onFaces, wrapped);
        })) {}

  template <class Value>
  void setBoundary(Side side, bool dirichlet, const Value& value) const {
    static_assert(
        !onFaces,
        "Boundary conditions belong to cell fields. Set a face field's boundary with where(grid.boundary(), field).");
    Scalar* terms = state_->changeBoundary(side, dirichlet);
    const auto& positions = state_->ghostPlan().positions;
    Detail::forEach<Node>("Hedra::boundary values", {}, positions.extent_int(0),
                          Detail::SetBoundaryTerms<Dim, Scalar, Value>{state_->grid->geometry, state_->mirrors(), side,
                                                                       positions.data(), terms, value});
  }

  grid_type grid_;
  std::shared_ptr<State> state_;
};

/// A value at the centre of each cell.
template <int Dim, class Scalar = DefaultScalar, class LO = DefaultLocalOrdinal, class GO = DefaultGlobalOrdinal,
          class Node = DefaultNode>
using CellField = GridField<Location::Cells, Dim, Scalar, LO, GO, Node>;

/// A value on each face, of every direction, such as a flux along the face's axis. Beyond a physical side it is
/// mirrored.
template <int Dim, class Scalar = DefaultScalar, class LO = DefaultLocalOrdinal, class GO = DefaultGlobalOrdinal,
          class Node = DefaultNode>
using FaceField = GridField<Location::Faces, Dim, Scalar, LO, GO, Node>;

}  // namespace Hedra
