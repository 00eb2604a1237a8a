#pragma once
/// \file
/// Second-order stencils. They take any expression of grid fields and nest, as in `div(interp(k) * grad(T))`. An inner
/// expression is evaluated at each point that the outer stencil reads, ghosts included.

#include "detail/Hedra_FaceOps.hpp"

namespace Hedra {

/// A distance in points along each axis.
template <int I, int J = 0, int K = 0>
struct Offset {
  /// \cond
  KOKKOS_FORCEINLINE_FUNCTION static constexpr Detail::Triple value() { return {{I, J, K}}; }
  static constexpr int dim = K != 0 ? 3 : J != 0 ? 2 : 1;
  /// \endcond
};

namespace Detail {

template <class... Offsets>
struct AtOffsets : StencilOp<Location::Anywhere> {
  template <int Dim, int Face, class E, class Visitor>
  static constexpr void visit(Triple at, Triple neighbour, int targetFace, Visitor& visitor) {
    static_assert(((Offsets::dim <= Dim) && ...), "A stencil has an offset along an axis that its grid does not have.");
    (E::template visit<Dim, Face>(at + Offsets::value(), neighbour, targetFace, visitor), ...);
  }
};

template <class By>
struct ShiftOp : AtOffsets<By> {
  template <class Point, class E>
  KOKKOS_FORCEINLINE_FUNCTION auto evaluate(const Point& point, const E& e) const {
    return e(point.step(By::value()));
  }
};

template <class... Offsets>
struct WeightsOp : AtOffsets<Offsets...> {
  double weights[sizeof...(Offsets)];

  template <class Point, class E>
  KOKKOS_FORCEINLINE_FUNCTION auto evaluate(const Point& point, const E& e) const {
    using T = Real<decltype(e(point))>;
    T total = 0;
    int n = 0;
    ((total += static_cast<T>(weights[n++]) * e(point.step(Offsets::value()))), ...);
    return total;
  }
};

// Neighbour n of the 3^dim - 1 around a point.
KOKKOS_FORCEINLINE_FUNCTION constexpr int neighbourCount(int dim) { return dim == 1 ? 2 : dim == 2 ? 8 : 26; }
KOKKOS_FORCEINLINE_FUNCTION constexpr Triple neighbourAt(int dim, int n) {
  const int m = n < neighbourCount(dim) / 2 ? n : n + 1;
  return {{m % 3 - 1, dim > 1 ? m / 3 % 3 - 1 : 0, dim > 2 ? m / 9 - 1 : 0}};
}

struct SumOverNeighboursOp : StencilOp<Location::Anywhere> {
  static constexpr Depth deepen(Depth depth) { return depth; }

  template <int Dim, int Face, class E, class Visitor>
  static constexpr void visit(Triple at, Triple, int targetFace, Visitor& visitor) {
    for (int n = 0; n < neighbourCount(Dim); ++n)
      E::template visit<Dim, Face>(at, neighbourAt(Dim, n), targetFace, visitor);
  }
  template <class Point, class E>
  KOKKOS_FORCEINLINE_FUNCTION auto evaluate(const Point& point, const E& e) const {
    return total(point, e, std::make_integer_sequence<int, neighbourCount(Point::dim)>());
  }
  template <class Point, class E, int... N>
  KOKKOS_FORCEINLINE_FUNCTION static auto total(const Point& point, const E& e, std::integer_sequence<int, N...>) {
    return (... + e(Point{point.geometry, point.at, point.probe, point.moved, neighbourAt(Point::dim, N)}));
  }
};

struct NeighbourOp : StencilOp<Location::Anywhere> {
  template <int Dim, int Face, class E, class Visitor>
  static constexpr void visit(Triple at, Triple neighbour, int targetFace, Visitor& visitor) {
    E::template visit<Dim, Face>(at + neighbour, neighbour, targetFace, visitor);
  }
  template <class Point, class E>
  KOKKOS_FORCEINLINE_FUNCTION auto evaluate(const Point& point, const E& e) const {
    return e(point.step(point.neighbour));
  }
};

struct ByAxisOp : AtThePoint {
  template <class... Components>
  static constexpr Traits traits(const Components&... components) {
    Traits all = (Traits{sizeof...(Components), Location::Faces, false, true} | ... | components);
    if (((components.degree == Degree::Linear) && ...)) all.degree = Degree::Linear;
    return all;
  }
  template <int Dim, int Face, class... Components, class Visitor>
  static constexpr void visit(Triple at, Triple neighbour, int targetFace, Visitor& visitor) {
    static_assert(sizeof...(Components) == Dim, "byAxis() takes one expression for each axis of the grid.");
    std::tuple_element_t<Face, std::tuple<Components...>>::template visit<Dim, Face>(at, neighbour, targetFace,
                                                                                     visitor);
  }
  template <int Axis = 0, class Point, class First, class... Rest>
  KOKKOS_FORCEINLINE_FUNCTION auto evaluate(const Point& point, [[maybe_unused]] const First& first,
                                            [[maybe_unused]] const Rest&... rest) const {
    if constexpr (Point::face == Axis)
      return first(point);
    else
      return evaluate<Axis + 1>(point, rest...);
  }
};

template <Location From, class Op, class E>
auto stencilOf(const Op& op, const E& e) {
  using Operand = Lifted<E>;
  static_assert(Operand::traits.shiftable,
                "A stencil needs ghosts, which field() does not have. Wrap the vector in a CellField.");
  static_assert(From != Location::Cells || Operand::traits.location != Location::Faces,
                "grad() and interp() take values at cells, but were given values on faces.");
  static_assert(
      From != Location::Faces || Operand::traits.location != Location::Cells,
      "div() and toCells() take values on faces, but were given values at cells. Use interp() or grad() first.");
  return branch(op, e);
}

}  // namespace Detail

/// From cells to faces: the derivative along each face's axis.
template <class E, Detail::IfExpression<E> = nullptr>
auto grad(const E& e) {
  return Detail::stencilOf<Location::Cells>(Detail::ToFacesOp<true>(), e);
}

/// From cells to faces: the mean of the two cells.
template <class E, Detail::IfExpression<E> = nullptr>
auto interp(const E& e) {
  return Detail::stencilOf<Location::Cells>(Detail::ToFacesOp<false>(), e);
}

/// From faces to cells: the divergence.
template <class E, Detail::IfExpression<E> = nullptr>
auto div(const E& e) {
  return Detail::stencilOf<Location::Faces>(Detail::ToCellsOp<>(), e);
}

/// From faces to cells: the mean of the two faces along an axis. `toCells<0>(grad(u))` is the central difference.
template <int Axis, class E, Detail::IfExpression<E> = nullptr>
auto toCells(const E& e) {
  static_assert(Axis >= 0 && (E::traits.dim == 0 || Axis < E::traits.dim), "The grid does not have this axis.");
  return Detail::stencilOf<Location::Faces>(Detail::ToCellsOp<Axis>(), e);
}

/// div(grad(e))
template <class E, Detail::IfExpression<E> = nullptr>
auto laplacian(const E& e) {
  return div(grad(e));
}

/// On the faces of each axis, that axis's expression: a velocity is `byAxis(u, v, w)`.
template <class... Components>
auto byAxis(const Components&... components) {
  static_assert(((Detail::Lifted<Components>::traits.location != Location::Cells) && ...),
                "byAxis() takes values on faces. Use interp() first.");
  return Detail::branch(Detail::ByAxisOp(), components...);
}

/// The value at the point (I, J, K) away.
template <int I, int J = 0, int K = 0, class E, Detail::IfExpression<E> = nullptr>
auto shift(const E& e) {
  return Detail::stencilOf<Location::Anywhere>(Detail::ShiftOp<Offset<I, J, K>>(), e);
}

/// A weighted sum of shifts: `stencil<Offset<-1>, Offset<0>, Offset<1>>(u, 1, -2, 1)`.
template <class... Offsets, class E, class... Weights, Detail::IfExpression<E> = nullptr>
auto stencil(const E& e, Weights... weights) {
  static_assert(sizeof...(Offsets) == sizeof...(Weights), "A stencil takes one weight for each offset.");
  return Detail::stencilOf<Location::Anywhere>(Detail::WeightsOp<Offsets...>{{}, {static_cast<double>(weights)...}}, e);
}

/// The sum of an expression over the 2, 8 or 26 neighbours of a point. Within it, neighbour(e) is e at the neighbour:
/// `sumOverNeighbours((k + neighbour(k)) * (u - neighbour(u)))`.
template <class E, Detail::IfExpression<E> = nullptr>
auto sumOverNeighbours(const E& e) {
  return Detail::branch(Detail::SumOverNeighboursOp(), e);
}

/// See sumOverNeighbours().
template <class E, Detail::IfExpression<E> = nullptr>
auto neighbour(const E& e) {
  return Detail::stencilOf<Location::Anywhere>(Detail::NeighbourOp(), e);
}

}  // namespace Hedra
