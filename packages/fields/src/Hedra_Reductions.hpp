#pragma once
/// \file
/// Reductions of expressions over the owned points of all ranks, into device scalars. They are collective and
/// reproducible, and on one rank they do not wait for the device. A NaN at any point gives a NaN. Each takes an
/// optional execution-space instance; work that makes or reads device scalars takes its turn on the default instance.

#include "Hedra_Arithmetic.hpp"
#include "detail/Hedra_Evaluate.hpp"
#include "detail/Hedra_Instantiate.hpp"

namespace Hedra {
namespace Detail {

template <class Scalar>
inline constexpr Scalar notANumber = std::numeric_limits<Scalar>::quiet_NaN();

struct SumRule {
  template <class Scalar>
  using Base = PassBase<Scalar, 1>;
  template <class Scalar>
  KOKKOS_FORCEINLINE_FUNCTION static Sums<Scalar, 1> of(Scalar x) {
    return {{x}};
  }
  template <class Scalar>
  KOKKOS_FUNCTION static Scalar result(const Sums<Scalar, 1>& totals, const Scalar* earlier) {
    return earlier != nullptr ? *earlier + totals[0] : totals[0];
  }
};

struct NormRule {
  template <class Scalar>
  using Base = PassBase<Scalar, 3>;
  template <class Scalar>
  KOKKOS_FORCEINLINE_FUNCTION static Sums<Scalar, 3> of(Scalar x) {
    return Squares<Scalar>::of(x);
  }
  template <class Scalar>
  KOKKOS_FUNCTION static Scalar result(const Sums<Scalar, 3>& totals, const Scalar* earlier) {
    const Scalar norm = Squares<Scalar>::norm(totals);
    if (earlier == nullptr) return norm;
    return Math::isnan(*earlier + norm) ? notANumber<Scalar> : Math::hypot(*earlier, norm);
  }
};

// The largest of sign * x, times sign.
template <int sign>
struct ExtremeRule {
  template <class Scalar>
  using Base = PassBase<Scalar, 2, Largest>;
  template <class Scalar>
  KOKKOS_FORCEINLINE_FUNCTION static Sums<Scalar, 2> of(Scalar x) {
    return {{sign * x, Math::isnan(x) ? Scalar{1} : Scalar{0}}};
  }
  template <class Scalar>
  KOKKOS_FUNCTION static Scalar result(const Sums<Scalar, 2>& totals, const Scalar* earlier) {
    if (totals[1] > 0) return notANumber<Scalar>;
    return earlier != nullptr && !(sign * *earlier <= totals[0]) ? *earlier : sign * totals[0];
  }
};

// The largest of magnitudes, which is zero if there are none.
struct MagnitudeRule : ExtremeRule<1> {
  template <class Scalar>
  KOKKOS_FUNCTION static Scalar result(const Sums<Scalar, 2>& totals, const Scalar* earlier) {
    const Scalar largest = ExtremeRule::result(totals, earlier);
    return largest < 0 ? 0 : largest;
  }
};

template <class Rule, class Scalar, class Bound>
struct ReducePass : Rule::template Base<Scalar> {
  using Totals = typename Rule::template Base<Scalar>::Totals;
  Bound value;
  Scalar* result;
  bool continues;

  KOKKOS_FORCEINLINE_FUNCTION bool begin() {
    value.begin();
    return true;
  }
  template <class Point>
  KOKKOS_FORCEINLINE_FUNCTION Scalar load(const Point& point) const {
    return static_cast<Scalar>(value(point));
  }
  template <class Point>
  KOKKOS_FORCEINLINE_FUNCTION Totals store(const Point&, Scalar x) const {
    return Rule::of(x);
  }
  KOKKOS_FUNCTION void finish(const Totals& totals) const {
    *result = Rule::result(totals, continues ? result : nullptr);
  }
};

template <class E>
using ExecOf = std::enable_if_t<isExpression<E>, typename NodeOf<E>::execution_space>;

template <class Rule, class E>
auto reduce(const E& expression, const ExecOf<E>& exec) {
  static_assert(E::traits.sized, "A reduction needs a field or a coordinate, which says what the points are.");
  static_assert(E::traits.degree == Degree::Constant,
                "The unknown of a stencil operator cannot be used in a reduction.");
  Binder binder(true);
  const Comm* comm = nullptr;
  const auto bound = binder.guard([&] {
    const auto tree = expression.bind(binder, exec, Depth::AtPoint);
    finishBinding<E>(binder);
    comm = binder.reductionComm();
    return tree;
  });
  constexpr int face = E::traits.location == Location::Faces ? 0 : atCell;
  using Value =
      decltype(bound(std::declval<std::conditional_t<runsOnBox<E>, GridPoint<E::traits.dim, face, 0>, FlatPoint>>()));
  using Scalar = std::conditional_t<isInstantiated<Value>, Value, DefaultScalar>;
  const auto result = ScalarAccess<Scalar, NodeOf<E>>::result();
  const DefaultInstanceTurn turn(exec);
  evaluate<E>("Hedra::reduction", exec, comm, binder, [&](int n) {
    return ReducePass<Rule, Scalar, std::remove_const_t<decltype(bound)>>{{}, bound, result.second, n > 0};
  });
  return result.first;
}

}  // namespace Detail

/// The sum; of a condition, the number of points where it holds.
template <class E>
auto sum(const E& e, const Detail::ExecOf<E>& exec = {}) {
  return Detail::reduce<Detail::SumRule>(e, exec);
}

/// The least value.
template <class E>
auto min(const E& e, const Detail::ExecOf<E>& exec = {}) {
  return Detail::reduce<Detail::ExtremeRule<-1>>(e, exec);
}

/// The greatest value.
template <class E>
auto max(const E& e, const Detail::ExecOf<E>& exec = {}) {
  return Detail::reduce<Detail::ExtremeRule<1>>(e, exec);
}

/// The sum of the products.
template <class A, class B, Detail::IfExpression<A, B> = nullptr>
auto dot(const A& a, const B& b, const Detail::ExecOf<decltype(a * b)>& exec = {}) {
  return sum(a * b, exec);
}

/// The sum of the magnitudes.
template <class E>
auto norm1(const E& e, const Detail::ExecOf<E>& exec = {}) {
  return sum(abs(e), exec);
}

/// The Euclidean norm, without overflow or underflow on the way.
template <class E>
auto norm2(const E& e, const Detail::ExecOf<E>& exec = {}) {
  return Detail::reduce<Detail::NormRule>(e, exec);
}

/// The greatest magnitude.
template <class E>
auto normInf(const E& e, const Detail::ExecOf<E>& exec = {}) {
  return Detail::reduce<Detail::MagnitudeRule>(abs(e), exec);
}

}  // namespace Hedra
