#pragma once
/// \file
/// Assigning expressions to fields. A statement is one kernel with no temporary, or one for each direction if it has
/// stencils or coordinates on faces. It does not wait for the device, unless ghosts must come from other ranks. A
/// statement with stencils is collective, and may not read its own target through one.

#include "Hedra_Arithmetic.hpp"
#include "Hedra_Cond.hpp"
#include "detail/Hedra_Evaluate.hpp"

namespace Hedra {

/// A field, of which only the points where a mask holds are assigned to; see where().
template <class Mask, class Field>
struct MaskedField {
  Mask mask;    ///< The condition.
  Field field;  ///< The target.
};

/// `where(mask, u) <<= e` assigns, and evaluates e, only where the mask holds.
template <class Mask, class Field>
MaskedField<Detail::Lifted<Mask>, Field> where(const Mask& mask, const Field& field) {
  return {Detail::lifted(mask), field};
}

/// One assignment, not yet run; see set() and assign().
template <class Mask, class Field, class Value>
struct [[nodiscard]] Assignment {
  Mask mask;    ///< Where to assign.
  Field field;  ///< The target.
  Value value;  ///< What to assign.

  /// \cond
  static_assert(Field::assignable, "This field is read-only.");
  using Leaves = Detail::Branch<Detail::AtThePoint, Field, Mask, Value>;
  /// \endcond
};

namespace Detail {

struct Everywhere : Leaf {
  template <class Exec>
  Everywhere bind(Binder&, const Exec&, Depth) const {
    return {};
  }
  template <class Point>
  KOKKOS_FORCEINLINE_FUNCTION constexpr bool operator()(const Point&) const {
    return true;
  }
};

template <class Field, class = decltype(Field::assignable)>
MaskedField<Everywhere, Field> asTarget(const Field& field) {
  return {{}, field};
}
template <class Mask, class Field>
const MaskedField<Mask, Field>& asTarget(const MaskedField<Mask, Field>& target) {
  return target;
}

template <class Target>
using IfTarget = std::void_t<decltype(asTarget(std::declval<const Target&>()))>*;

template <class T>
inline constexpr bool lacksDefault = false;
template <class... Clauses>
inline constexpr bool lacksDefault<CondWithoutDefault<Clauses...>> = true;

template <class Target, class Mask, class Value>
struct BoundAssignment {
  Target target;
  Mask mask;
  Value value;

  struct Loaded {
    bool wanted;
    decltype(std::declval<Target>()(FlatPoint{})) value;
  };
  KOKKOS_FORCEINLINE_FUNCTION void begin() {
    mask.begin();
    value.begin();
  }
  template <class Point>
  KOKKOS_FORCEINLINE_FUNCTION Loaded load(const Point& point) const {
    if (!mask(point)) return {false, {}};
    return {true, static_cast<decltype(Loaded::value)>(value(point))};
  }
  template <class Point>
  KOKKOS_FORCEINLINE_FUNCTION void store(const Point& point, const Loaded& loaded) const {
    if (std::is_same_v<Mask, Everywhere> || loaded.wanted) target.at(point) = loaded.value;
  }
};

template <class Indices, class... Parts>
struct AssignPass;

template <std::size_t... I, class... Parts>
struct AssignPass<std::index_sequence<I...>, Parts...> : PassBase<double, 0>, Child<I, Parts>... {
  struct Loaded : Child<I, typename Parts::Loaded>... {};

  KOKKOS_FORCEINLINE_FUNCTION bool begin() {
    (Child<I, Parts>::value.begin(), ...);
    return true;
  }
  template <class Point>
  KOKKOS_FORCEINLINE_FUNCTION Loaded load(const Point& point) const {
    return {{Child<I, Parts>::value.load(point)}...};
  }
  template <class Point>
  KOKKOS_FORCEINLINE_FUNCTION Totals store(const Point& point, const Loaded& loaded) const {
    (Child<I, Parts>::value.store(point, static_cast<const Child<I, typename Parts::Loaded>&>(loaded).value), ...);
    return {};
  }
};

template <class Target, class Part, class Exec>
auto bindAssignment(const Target& target, const Part& part, Binder& binder, const Exec& exec) {
  using Mask = decltype(part.mask.bind(binder, exec, Depth::AtPoint));
  using Value = decltype(part.value.bind(binder, exec, Depth::AtPoint));
  return BoundAssignment<Target, Mask, Value>{target, part.mask.bind(binder, exec, Depth::AtPoint),
                                              part.value.bind(binder, exec, Depth::AtPoint)};
}

template <class... Parts>
using LeavesOf = Branch<AtThePoint, typename Parts::Leaves...>;

template <class Exec, std::size_t... I, class... Parts>
void runStatement(const Exec& exec, std::index_sequence<I...>, const Parts&... parts) {
  using All = LeavesOf<Parts...>;
  static_assert(sizeof...(Parts) <= Binder::mostTargets, "A statement has at most 16 assignments.");
  static_assert(All::traits.degree == Degree::Constant,
                "The unknown of a stencil operator cannot be used in a statement.");
  Binder binder(ghostsNeeded<All>() > 0);
  const auto pass = binder.guard([&] {
    const std::tuple<decltype(parts.field.bindTarget(binder))...> targets{parts.field.bindTarget(binder)...};
    using Pass =
        AssignPass<std::index_sequence<I...>, decltype(bindAssignment(std::get<I>(targets), parts, binder, exec))...>;
    const Pass bound{{}, {bindAssignment(std::get<I>(targets), parts, binder, exec)}...};
    finishBinding<All>(binder);
    return bound;
  });
  std::optional<DefaultInstanceTurn<Exec>> turn;
  if (binder.readsDeviceScalars()) turn.emplace(exec);
  evaluate<All>("Hedra::statement", exec, nullptr, binder, [&](int) { return pass; });
}

}  // namespace Detail

/// The assignment of a value to a field or to where(mask, field), for assign().
template <class Target, class Value>
auto set(const Target& target, const Value& value) {
  static_assert(!Detail::lacksDefault<Value>,
                "A cond needs a last value for the points where no test holds: cond(test, a)(otherwise).");
  const auto& masked = Detail::asTarget(target);
  using Part = Assignment<decltype(masked.mask), decltype(masked.field), Detail::Lifted<Value>>;
  return Part{masked.mask, masked.field, Detail::lifted(value)};
}

/// Runs assignments in one kernel, on an execution-space instance. At each point all values are evaluated before any
/// is stored, so `assign(set(u, v), set(v, u))` swaps. Order instances with orderAfter().
template <class Exec, class... Masks, class... Fields, class... Values, class = typename Exec::memory_space>
void assign(const Exec& exec, const Assignment<Masks, Fields, Values>&... parts) {
  Detail::runStatement(exec, std::index_sequence_for<Fields...>(), parts...);
}

/// The same on the default instance.
template <class... Masks, class... Fields, class... Values>
void assign(const Assignment<Masks, Fields, Values>&... parts) {
  assign(typename Detail::NodeOf<Detail::LeavesOf<Assignment<Masks, Fields, Values>...>>::execution_space(), parts...);
}

/// \name Statements on the default instance
///@{
template <class Target, class Value, Detail::IfTarget<Target> = nullptr>
void operator<<=(const Target& target, const Value& value) {
  assign(set(target, value));
}
template <class Target, class Value, Detail::IfTarget<Target> = nullptr>
void operator+=(const Target& target, const Value& value) {
  target <<= Detail::asTarget(target).field + value;
}
template <class Target, class Value, Detail::IfTarget<Target> = nullptr>
void operator-=(const Target& target, const Value& value) {
  target <<= Detail::asTarget(target).field - value;
}
template <class Target, class Value, Detail::IfTarget<Target> = nullptr>
void operator*=(const Target& target, const Value& value) {
  target <<= Detail::asTarget(target).field * value;
}
template <class Target, class Value, Detail::IfTarget<Target> = nullptr>
void operator/=(const Target& target, const Value& value) {
  target <<= Detail::asTarget(target).field / value;
}
///@}

}  // namespace Hedra
