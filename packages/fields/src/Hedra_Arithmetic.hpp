#pragma once
/// \file
/// Arithmetic, comparisons, logic and functions of field expressions. An operand may also be a number or a
/// DeviceScalar. Nothing is computed until a statement or a reduction uses the expression.

#include "detail/Hedra_Tree.hpp"

namespace Hedra {
namespace Detail {

enum class Binary { Plus, Minus, Times, Over, Less, AtMost, Equal, Unequal, And, Or, Min, Max, Pow, Atan2 };
enum class Unary {
  Negate,
  Not,
  Abs,
  Sqrt,
  Cbrt,
  Exp,
  Log,
  Log10,
  Sin,
  Cos,
  Tan,
  Asin,
  Acos,
  Atan,
  Sinh,
  Cosh,
  Tanh,
  Erf,
  Floor,
  Ceil
};

// The type in which the functions of the C library are taken.
template <class... T>
using Real = std::conditional_t<std::is_floating_point_v<std::common_type_t<T...>>, std::common_type_t<T...>, double>;

template <class T, class Integer>
KOKKOS_FORCEINLINE_FUNCTION T integerPower(T base, Integer exponent) {
  const auto signedExponent = static_cast<std::int64_t>(exponent);
  T power = 1;
  for (std::int64_t left = signedExponent; left != 0; left /= 2, base *= base) power *= left % 2 != 0 ? base : 1;
  return signedExponent < 0 ? 1 / power : power;
}

template <Binary op>
struct BinaryOp : AtThePoint {
  static constexpr Traits traits(const Traits& a, const Traits& b) {
    Traits both = a | b;
    const bool aLinear = a.degree == Degree::Linear, bLinear = b.degree == Degree::Linear;
    const bool scaled = aLinear && b.degree == Degree::Constant, scaling = bLinear && a.degree == Degree::Constant;
    if (((op == Binary::Plus || op == Binary::Minus) && aLinear && bLinear) ||
        (op == Binary::Times && (scaled || scaling)) || (op == Binary::Over && scaled)) {
      both.degree = Degree::Linear;
    }
    return both;
  }

  template <class Point, class A, class B>
  KOKKOS_FORCEINLINE_FUNCTION auto evaluate(const Point& point, const A& a, const B& b) const {
    if constexpr (op == Binary::And)
      return a(point) && b(point);
    else if constexpr (op == Binary::Or)
      return a(point) || b(point);
    else
      return of(a(point), b(point));
  }

  template <class A, class B>
  KOKKOS_FORCEINLINE_FUNCTION static auto of(A a, B b) {
    using Common = std::common_type_t<A, B>;
    using R = Real<A, B>;
    if constexpr (op == Binary::Plus) return a + b;
    if constexpr (op == Binary::Minus) return a - b;
    if constexpr (op == Binary::Times) return a * b;
    if constexpr (op == Binary::Over) return static_cast<R>(a) / b;
    if constexpr (op == Binary::Less) return a < b;
    if constexpr (op == Binary::AtMost) return a <= b;
    if constexpr (op == Binary::Equal) return a == b;
    if constexpr (op == Binary::Unequal) return a != b;
    if constexpr (op == Binary::Min)
      return a < b || Math::isnan(static_cast<R>(a)) ? static_cast<Common>(a) : static_cast<Common>(b);
    if constexpr (op == Binary::Max)
      return a > b || Math::isnan(static_cast<R>(a)) ? static_cast<Common>(a) : static_cast<Common>(b);
    if constexpr (op == Binary::Atan2) return Math::atan2(static_cast<R>(a), static_cast<R>(b));
    if constexpr (op == Binary::Pow && std::is_integral_v<B>) return integerPower(static_cast<R>(a), b);
    if constexpr (op == Binary::Pow && !std::is_integral_v<B>) return Math::pow(static_cast<R>(a), static_cast<R>(b));
  }
};

template <Unary op>
struct UnaryOp : AtThePoint {
  static constexpr Traits traits(const Traits& a) { return op == Unary::Negate ? a : a | Traits{}; }

  template <class Point, class A>
  KOKKOS_FORCEINLINE_FUNCTION auto evaluate(const Point& point, const A& a) const {
    [[maybe_unused]] const auto x = static_cast<Real<decltype(a(point))>>(a(point));
    if constexpr (op == Unary::Negate) return -x;
    if constexpr (op == Unary::Not) return x == 0;
    if constexpr (op == Unary::Abs) return Math::fabs(x);
    if constexpr (op == Unary::Sqrt) return Math::sqrt(x);
    if constexpr (op == Unary::Cbrt) return Math::cbrt(x);
    if constexpr (op == Unary::Exp) return Math::exp(x);
    if constexpr (op == Unary::Log) return Math::log(x);
    if constexpr (op == Unary::Log10) return Math::log10(x);
    if constexpr (op == Unary::Sin) return Math::sin(x);
    if constexpr (op == Unary::Cos) return Math::cos(x);
    if constexpr (op == Unary::Tan) return Math::tan(x);
    if constexpr (op == Unary::Asin) return Math::asin(x);
    if constexpr (op == Unary::Acos) return Math::acos(x);
    if constexpr (op == Unary::Atan) return Math::atan(x);
    if constexpr (op == Unary::Sinh) return Math::sinh(x);
    if constexpr (op == Unary::Cosh) return Math::cosh(x);
    if constexpr (op == Unary::Tanh) return Math::tanh(x);
    if constexpr (op == Unary::Erf) return Math::erf(x);
    if constexpr (op == Unary::Floor) return Math::floor(x);
    if constexpr (op == Unary::Ceil) return Math::ceil(x);
  }
};

template <class Function>
struct CallOp : AtThePoint {
  Function function;

  template <class Point, class... Operands>
  KOKKOS_FORCEINLINE_FUNCTION auto evaluate(const Point& point, const Operands&... operands) const {
    return function(operands(point)...);
  }
};

template <class OnHost, class OnDevice>
struct TwoBodies {
  OnHost onHost;
  OnDevice onDevice;
};

template <class Exec, class OnHost, class OnDevice>
auto boundOp(const CallOp<TwoBodies<OnHost, OnDevice>>& op, const Exec&) {
  if constexpr (isGpu<Exec>)
    return CallOp<OnDevice>{{}, op.function.onDevice};
  else
    return CallOp<OnHost>{{}, op.function.onHost};
}

}  // namespace Detail

/// \cond
#define HEDRA_BINARY(name, op, first, second)                                     \
  template <class A, class B, Detail::IfExpression<A, B> = nullptr>               \
  auto name(const A& a, const B& b) {                                             \
    return Detail::branch(Detail::BinaryOp<Detail::Binary::op>(), first, second); \
  }
#define HEDRA_UNARY(name, op)                                       \
  template <class A, Detail::IfExpression<A> = nullptr>             \
  auto name(const A& a) {                                           \
    return Detail::branch(Detail::UnaryOp<Detail::Unary::op>(), a); \
  }
HEDRA_BINARY(operator+, Plus, a, b)
HEDRA_BINARY(operator-, Minus, a, b)
HEDRA_BINARY(operator*, Times, a, b)
HEDRA_BINARY(operator/, Over, a, b)
HEDRA_BINARY(operator<, Less, a, b)
HEDRA_BINARY(operator>, Less, b, a)
HEDRA_BINARY(operator<=, AtMost, a, b)
HEDRA_BINARY(operator>=, AtMost, b, a)
HEDRA_BINARY(operator==, Equal, a, b)
HEDRA_BINARY(operator!=, Unequal, a, b)
HEDRA_BINARY(operator&&, And, a, b)
HEDRA_BINARY(operator||, Or, a, b)
HEDRA_BINARY(min, Min, a, b)
HEDRA_BINARY(max, Max, a, b)
HEDRA_BINARY(pow, Pow, a, b)
HEDRA_BINARY(atan2, Atan2, a, b)
HEDRA_UNARY(operator-, Negate)
HEDRA_UNARY(operator!, Not)
HEDRA_UNARY(abs, Abs)
HEDRA_UNARY(sqrt, Sqrt)
HEDRA_UNARY(cbrt, Cbrt)
HEDRA_UNARY(exp, Exp)
HEDRA_UNARY(log, Log)
HEDRA_UNARY(log10, Log10)
HEDRA_UNARY(sin, Sin)
HEDRA_UNARY(cos, Cos)
HEDRA_UNARY(tan, Tan)
HEDRA_UNARY(asin, Asin)
HEDRA_UNARY(acos, Acos)
HEDRA_UNARY(atan, Atan)
HEDRA_UNARY(sinh, Sinh)
HEDRA_UNARY(cosh, Cosh)
HEDRA_UNARY(tanh, Tanh)
HEDRA_UNARY(erf, Erf)
HEDRA_UNARY(floor, Floor)
HEDRA_UNARY(ceil, Ceil)
// Operands of one type would select Kokkos's or std's min(const T&, const T&), which argument-dependent lookup finds.
// These overloads are more specialised; the second is for grid fields.
#define HEDRA_SAME_TYPES(name)                                                                  \
  template <template <class...> class E, class... Ts, Detail::IfExpression<E<Ts...>> = nullptr> \
  auto name(const E<Ts...>& a, const E<Ts...>& b) {                                             \
    return Hedra::name<E<Ts...>, E<Ts...>>(a, b);                                               \
  }                                                                                             \
  template <template <Location, int, class...> class E, Location Where, int Dim, class... Ts,   \
            Detail::IfExpression<E<Where, Dim, Ts...>> = nullptr>                               \
  auto name(const E<Where, Dim, Ts...>& a, const E<Where, Dim, Ts...>& b) {                     \
    return Hedra::name<E<Where, Dim, Ts...>, E<Where, Dim, Ts...>>(a, b);                       \
  }
HEDRA_SAME_TYPES(min)
HEDRA_SAME_TYPES(max)
#undef HEDRA_SAME_TYPES
#undef HEDRA_BINARY
#undef HEDRA_UNARY
/// \endcond

/// A function of numbers that can be called with expressions; see pointwise().
template <class Function>
struct PointwiseFunction {
  Function function;  ///< What is called at each point.

  /// The expression for the function of the operands.
  template <class... Operands>
  auto operator()(const Operands&... operands) const {
    return Detail::branch(Detail::CallOp<Function>{{}, function}, operands...);
  }
};

/// Makes a node of a user's function, such as a KOKKOS_LAMBDA: `pointwise(f)(u, v)`.
template <class Function>
PointwiseFunction<Function> pointwise(const Function& function) {
  return {function};
}

/// The same with one body for CPUs and one for GPUs. The first is never compiled for a GPU, nor the second called on a
/// CPU.
template <class OnHost, class OnDevice>
PointwiseFunction<Detail::TwoBodies<OnHost, OnDevice>> pointwise(const OnHost& onHost, const OnDevice& onDevice) {
  return {{onHost, onDevice}};
}

}  // namespace Hedra
