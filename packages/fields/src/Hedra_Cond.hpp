#pragma once
/// \file
/// Choosing between expressions at each point.

#include "detail/Hedra_Tree.hpp"

namespace Hedra {
namespace Detail {

// Its operands are test, value, test, value, ..., otherwise.
struct CondOp : AtThePoint {
  static constexpr Traits traits(const Traits& otherwise) { return otherwise; }
  template <class... More>
  static constexpr Traits traits(const Traits& test, const Traits& value, const More&... more) {
    const Traits rest = traits(more...);
    Traits all = test | value | rest;
    if (test.degree == Degree::Constant && value.degree == rest.degree) all.degree = value.degree;
    return all;
  }

  template <class Point, class Otherwise>
  KOKKOS_FORCEINLINE_FUNCTION auto evaluate(const Point& point, const Otherwise& otherwise) const {
    return otherwise(point);
  }
  template <class Point, class Test, class Value, class... More>
  KOKKOS_FORCEINLINE_FUNCTION auto evaluate(const Point& point, const Test& test, const Value& value,
                                            const More&... more) const {
    return test(point) ? value(point) : evaluate(point, more...);
  }
};

}  // namespace Detail

/// A cond() that still lacks its last value. It is not an expression, so it cannot be used as one.
template <class... Clauses>
class [[nodiscard]] CondWithoutDefault {
 public:
  /// cond() makes these.
  explicit CondWithoutDefault(std::tuple<Clauses...> clauses) : clauses_(std::move(clauses)) {}

  /// One more clause.
  template <class Test, class Value>
  auto operator()(const Test& test, const Value& value) const {
    using More = CondWithoutDefault<Clauses..., Detail::Lifted<Test>, Detail::Lifted<Value>>;
    return More(std::tuple_cat(clauses_, std::make_tuple(Detail::lifted(test), Detail::lifted(value))));
  }

  /// The value where no test holds, which ends the expression.
  template <class Otherwise>
  auto operator()(const Otherwise& otherwise) const {
    return std::apply([&](const auto&... clauses) { return Detail::branch(Detail::CondOp(), clauses..., otherwise); },
                      clauses_);
  }

 private:
  std::tuple<Clauses...> clauses_;
};

/// `cond(test, a)(test2, b)(otherwise)`: at each point, the value of the first test that holds. Later tests and the
/// other values are not evaluated there.
template <class Test, class Value>
auto cond(const Test& test, const Value& value) {
  return CondWithoutDefault<>({})(test, value);
}

}  // namespace Hedra
