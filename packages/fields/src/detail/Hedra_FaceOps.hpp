#pragma once
// The stencils that take values from cells to faces and back.

#include "Hedra_Arithmetic.hpp"

namespace Hedra::Detail {

template <Location To>
struct StencilOp {
  static constexpr Traits traits(Traits operand) {
    operand.needsPosition = true;
    if (To != Location::Anywhere) operand.location = To;
    return operand;
  }
  static constexpr Depth deepen(Depth) { return Depth::Shifted; }
};

// A value on a face, with a factor that is the same on all faces of its direction. A divergence applies the factor
// once, which leaves it no more multiplications than a hand-written loop has.
template <class T>
struct Factored {
  T value, factor;
};

// From the cells on either side of a face: their difference over the spacing, or their mean.
template <bool Difference>
struct ToFacesOp : StencilOp<Location::Faces> {
  template <int Dim, int Face, class E, class Visitor>
  static constexpr void visit(Triple at, Triple neighbour, int targetFace, Visitor& visitor) {
    for (const int by : {-1, 0})
      E::template visit<Dim, atCell>(at + Triple::along(Face, by), neighbour, targetFace, visitor);
  }
  template <class Point, class E>
  KOKKOS_FORCEINLINE_FUNCTION auto evaluate(const Point& point, const E& e) const {
    const auto parts = split(point, e);
    return parts.value * parts.factor;
  }
  template <class Point, class E>
  KOKKOS_FORCEINLINE_FUNCTION static auto split(const Point& point, const E& e) {
    using T = Real<decltype(e(point.template step<atCell>({})))>;
    const T low = e(point.template step<atCell>(Triple::along(Point::face, -1))),
            high = e(point.template step<atCell>({}));
    if constexpr (Difference)
      return Factored<T>{high - low, static_cast<T>(point.geometry->inverseSpacing[Point::face])};
    else
      return Factored<T>{low + high, 0.5};
  }
};

template <bool Difference, class E>
using BoundToFaces = BoundBranch<ToFacesOp<Difference>, std::index_sequence<0>, E>;
template <class A, class B>
using BoundProduct = BoundBranch<BinaryOp<Binary::Times>, std::index_sequence<0, 1>, A, B>;

template <class E, class Point>
KOKKOS_FORCEINLINE_FUNCTION auto factored(const E& e, const Point& point) {
  using T = Real<decltype(e(point))>;
  return Factored<T>{static_cast<T>(e(point)), 1};
}
template <bool Difference, class E, class Point>
KOKKOS_FORCEINLINE_FUNCTION auto factored(const BoundToFaces<Difference, E>& e, const Point& point) {
  return ToFacesOp<Difference>::split(point, childOf<0>(e));
}
template <class A, class B, class Point>
KOKKOS_FORCEINLINE_FUNCTION auto factored(const BoundProduct<A, B>& e, const Point& point) {
  const auto a = factored(childOf<0>(e), point);
  const auto b = factored(childOf<1>(e), point);
  return Factored<decltype(a.value * b.value)>{a.value * b.value, a.factor * b.factor};
}

// From a cell's faces: the divergence or, if an axis is given, the mean along it.
template <int Axis = -1>
struct ToCellsOp : StencilOp<Location::Cells> {
  static constexpr Depth deepen(Depth depth) { return depth == Depth::AtPoint ? Depth::OwnFaces : Depth::Shifted; }

  template <int Dim, int, class E, class Visitor>
  static constexpr void visit(Triple at, Triple neighbour, int targetFace, Visitor& visitor) {
    for (const int by : {0, 1}) {
      if constexpr (Axis <= 0) E::template visit<Dim, 0>(at + Triple::along(0, by), neighbour, targetFace, visitor);
      if constexpr (Dim > 1 && (Axis < 0 || Axis == 1))
        E::template visit<Dim, 1>(at + Triple::along(1, by), neighbour, targetFace, visitor);
      if constexpr (Dim > 2 && (Axis < 0 || Axis == 2))
        E::template visit<Dim, 2>(at + Triple::along(2, by), neighbour, targetFace, visitor);
    }
  }
  template <class Point, class E>
  KOKKOS_FORCEINLINE_FUNCTION auto evaluate(const Point& point, const E& e) const {
    if constexpr (Axis >= 0)
      return along<Axis>(point, e);
    else if constexpr (Point::dim == 1)
      return along<0>(point, e);
    else if constexpr (Point::dim == 2)
      return along<0>(point, e) + along<1>(point, e);
    else
      return along<0>(point, e) + along<1>(point, e) + along<2>(point, e);
  }
  template <int A, class Point, class E>
  KOKKOS_FORCEINLINE_FUNCTION static auto along(const Point& point, const E& e) {
    const auto low = factored(e, point.template step<A>({})),
               high = factored(e, point.template step<A>(Triple::along(A, 1)));
    using T = decltype(low.value);
    if constexpr (Axis < 0)
      return (high.value - low.value) * (low.factor * static_cast<T>(point.geometry->inverseSpacing[A]));
    else
      return (low.value + high.value) * (low.factor / 2);
  }
  // Of a bare gradient, these are the second and the central difference.
  template <int A, class Point, class E>
  KOKKOS_FORCEINLINE_FUNCTION static auto along(const Point& point, const BoundToFaces<true, E>& gradient) {
    const E& e = childOf<0>(gradient);
    using T = Real<decltype(e(point))>;
    const T low = e(point.step(Triple::along(A, -1))), high = e(point.step(Triple::along(A, 1)));
    const auto rate = static_cast<T>(point.geometry->inverseSpacing[A]);
    if constexpr (Axis < 0)
      return (low + high - 2 * static_cast<T>(e(point))) * (rate * rate);
    else
      return (high - low) * (rate / 2);
  }
};

}  // namespace Hedra::Detail
