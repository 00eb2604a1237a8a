#pragma once
// Expression trees.
//
// A tree on the host holds its fields. Each of its nodes has:
//   traits            what is known of it at compile time
//   node_type         the Tpetra node of its fields, or void
//   bind(binder, exec, depth)   checks it, brings its ghosts up to date, and gives the node that kernels evaluate
//   visit<Dim, Face>(at, neighbour, targetFace, visitor)   calls the visitor with the offset of each read of a grid
//   field
// A bound node has begin(), which reads device scalars, and operator()(point).

#include <tuple>
#include <utility>

#include "Hedra_DeviceScalar.hpp"
#include "detail/Hedra_Binder.hpp"

namespace Hedra {

/// The base of all field expressions.
struct Expression {};

/// Where on a grid an expression has its values.
enum class Location { Anywhere, Cells, Faces };

namespace Detail {

template <class T>
inline constexpr bool isExpression = std::is_base_of_v<Expression, T>;

enum class Degree { Constant, Linear, Other };  // in the unknown of a stencil operator

struct Traits {
  int dim = 0;  // of its grid
  Location location = Location::Anywhere;
  bool sized = false;            // whether it knows its number of points
  bool needsPosition = false;    // stencils and coordinates
  bool shiftable = true;         // false for what has no ghosts
  bool hasViews = false;         // which may not be dense
  bool hasIndexedViews = false;  // with several indices
  Degree degree = Degree::Constant;

  constexpr Traits operator|(const Traits& other) const {
    return {larger(dim, other.dim),
            location == Location::Anywhere ? other.location : location,
            sized || other.sized,
            needsPosition || other.needsPosition,
            shiftable && other.shiftable,
            hasViews || other.hasViews,
            hasIndexedViews || other.hasIndexedViews,
            degree == Degree::Constant && other.degree == Degree::Constant ? Degree::Constant : Degree::Other};
  }
};

template <class... Nodes>
struct FirstNode {
  using type = void;
};
template <class First, class... Rest>
struct FirstNode<First, Rest...> {
  using type = std::conditional_t<std::is_void_v<First>, typename FirstNode<Rest...>::type, First>;
};

// Leaves that read no grid field derive from this.
struct Leaf : Expression {
  static constexpr Traits traits{};
  using node_type = void;

  template <int Dim, int Face, class Visitor>
  static constexpr void visit(Triple, Triple, int, Visitor&) {}
  KOKKOS_FORCEINLINE_FUNCTION void begin() {}
};

template <class T>
struct Constant : Leaf {
  T value;

  template <class Exec>
  Constant bind(Binder&, const Exec&, Depth) const {
    return *this;
  }
  template <class Point>
  KOKKOS_FORCEINLINE_FUNCTION T operator()(const Point&) const {
    return value;
  }
};

template <class Scalar, class Node>
struct ScalarLeaf : Leaf {
  using node_type = Node;
  DeviceScalar<Scalar, Node> scalar;

  struct Bound {
    ScalarOperand<Scalar> source;
    Scalar value;

    KOKKOS_FORCEINLINE_FUNCTION void begin() { value = source(); }
    template <class Point>
    KOKKOS_FORCEINLINE_FUNCTION Scalar operator()(const Point&) const {
      return value;
    }
  };
  template <class Exec>
  Bound bind(Binder& binder, const Exec&, Depth) const {
    binder.usesDeviceScalar();
    return {scalar.reader(), 0};
  }
};

template <class T, std::enable_if_t<isExpression<T>, int> = 0>
const T& lifted(const T& expression) {
  return expression;
}
template <class T, std::enable_if_t<std::is_arithmetic_v<T>, int> = 0>
Constant<T> lifted(T value) {
  return {{}, value};
}
template <class Scalar, class Node>
ScalarLeaf<Scalar, Node> lifted(const DeviceScalar<Scalar, Node>& scalar) {
  return {{}, scalar};
}

// The expression that stands for an expression, a number or a device scalar.
template <class T>
using Lifted = std::decay_t<decltype(lifted(std::declval<const T&>()))>;

template <class T>
inline constexpr bool isOperand = isExpression<T> || std::is_arithmetic_v<T>;
template <class Scalar, class Node>
inline constexpr bool isOperand<DeviceScalar<Scalar, Node>> = true;

template <class... Operands>
inline constexpr bool makeExpression = (isExpression<Operands> || ...) && (isOperand<Operands> && ...);

template <class... Operands>
using IfExpression = std::enable_if_t<makeExpression<Operands...>>*;

template <std::size_t I, class T>
struct Child {
  T value;
};

template <std::size_t I, class T>
KOKKOS_FORCEINLINE_FUNCTION const T& childOf(const Child<I, T>& parent) {
  return parent.value;
}

template <class Op, class Indices, class... Children>
struct BoundBranch;

template <class Op, std::size_t... I, class... Children>
struct BoundBranch<Op, std::index_sequence<I...>, Children...> : Child<I, Children>... {
  Op op;

  KOKKOS_FORCEINLINE_FUNCTION void begin() { (Child<I, Children>::value.begin(), ...); }
  template <class Point>
  KOKKOS_FORCEINLINE_FUNCTION auto operator()(const Point& point) const {
    return op.evaluate(point, Child<I, Children>::value...);
  }
};

// Operations that read their operands at the point itself derive from this.
struct AtThePoint {
  template <class... More>
  static constexpr Traits traits(const Traits& first, const More&... more) {
    return ((first | Traits{}) | ... | more);
  }
  static constexpr Depth deepen(Depth depth) { return depth; }

  template <int Dim, int Face, class... Children, class Visitor>
  static constexpr void visit(Triple at, Triple neighbour, int targetFace, Visitor& visitor) {
    (Children::template visit<Dim, Face>(at, neighbour, targetFace, visitor), ...);
  }
};

template <class... Children>
constexpr bool mixLocations() {
  return ((Children::traits.location == Location::Cells) || ...) &&
         ((Children::traits.location == Location::Faces) || ...);
}
template <class... Children>
constexpr bool mixDimensions() {
  constexpr int dim = std::max({Children::traits.dim...});
  return ((Children::traits.dim != 0 && Children::traits.dim != dim) || ...);
}

// An operation as kernels on an execution space have it.
template <class Exec, class Op>
Op boundOp(const Op& op, const Exec&) {
  return op;
}

template <class Op, class... Children>
struct Branch : Expression {
  static_assert(
      !mixLocations<Children...>(),
      "This mixes values at cells with values on faces. Take cells to faces with interp() or grad(), and faces to "
      "cells with div() or toCells<axis>().");
  static_assert(!mixDimensions<Children...>(), "This mixes fields of grids with different dimensions.");
  static constexpr Traits traits = Op::traits(Children::traits...);
  using node_type = typename FirstNode<typename Children::node_type...>::type;

  Op op;
  std::tuple<Children...> children;

  template <class Exec>
  auto bind(Binder& binder, const Exec& exec, Depth depth) const {
    return bindChildren(binder, exec, Op::deepen(depth), std::index_sequence_for<Children...>());
  }
  template <int Dim, int Face, class Visitor>
  static constexpr void visit(Triple at, Triple neighbour, int targetFace, Visitor& visitor) {
    Op::template visit<Dim, Face, Children...>(at, neighbour, targetFace, visitor);
  }

 private:
  // Braces bind from left to right, so all ranks exchange ghosts in one order.
  template <class Exec, std::size_t... I>
  auto bindChildren(Binder& binder, const Exec& exec, Depth depth, std::index_sequence<I...>) const {
    using Bound = BoundBranch<decltype(boundOp(op, exec)), std::index_sequence<I...>,
                              decltype(std::get<I>(children).bind(binder, exec, depth))...>;
    return Bound{{std::get<I>(children).bind(binder, exec, depth)}..., boundOp(op, exec)};
  }
};

template <class Op, class... Operands>
Branch<Op, Lifted<Operands>...> branch(const Op& op, const Operands&... operands) {
  return {{}, op, {lifted(operands)...}};
}

template <class E, int Face>
constexpr Reach reachOf() {
  Reach reach;
  E::template visit<E::traits.dim, Face>({}, {}, Face, reach);
  return reach;
}

template <class E>
using NodeOf = typename FirstNode<typename E::node_type, DefaultNode>::type;

}  // namespace Detail
}  // namespace Hedra
