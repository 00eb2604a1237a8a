#pragma once
/// \file
/// Operators made of other operators: `2.0 * A + diagonal(d) * transposed(B)`. An operand is any Tpetra operator, held
/// as OperatorRef says. Nothing is assembled, and after the first apply nothing is allocated. All calls are collective.

#include "Hedra_DiagonalOperator.hpp"

namespace Hedra {

/// Makes operators of others; the functions below are its short forms. A result is an RCP to an Operator. It has a
/// transpose if they do. It knows its diagonal if they do, except for a product in which neither factor is diagonal.
template <class Scalar = DefaultScalar, class LO = DefaultLocalOrdinal, class GO = DefaultGlobalOrdinal,
          class Node = DefaultNode>
class Composite {
 public:
  using operand = OperatorRef<Scalar, LO, GO, Node>;
  using result = RCP<const Operator<Scalar, LO, GO, Node>>;

  /// a A + b B + shift I; B may be absent.
  static result combination(Scalar a, const operand& A, Scalar b, const std::optional<operand>& B, Scalar shift);
  /// A B
  static result product(const operand& A, const operand& B);
  /// The transpose of A.
  static result transpose(const operand& A);
};

namespace Detail {

template <class S, class LO, class GO, class N>
Composite<S, LO, GO, N> compositeOf(const Tpetra::Operator<S, LO, GO, N>&);
template <class T>
auto compositeOf(const RCP<T>& shared) -> decltype(compositeOf(*shared));

template <class A, class... More>
using CompositeOf =
    std::common_type_t<decltype(compositeOf(std::declval<A>())), decltype(compositeOf(std::declval<More>()))...>;

}  // namespace Detail

/// A + B
template <class A, class B, class C = Detail::CompositeOf<A, B>>
typename C::result operator+(A&& a, B&& b) {
  return C::combination(1, std::forward<A>(a), 1, typename C::operand(std::forward<B>(b)), 0);
}

/// A - B
template <class A, class B, class C = Detail::CompositeOf<A, B>>
typename C::result operator-(A&& a, B&& b) {
  return C::combination(1, std::forward<A>(a), -1, typename C::operand(std::forward<B>(b)), 0);
}

/// A B
template <class A, class B, class C = Detail::CompositeOf<A, B>>
typename C::result operator*(A&& a, B&& b) {
  return C::product(std::forward<A>(a), std::forward<B>(b));
}

/// factor A
template <class A, class C = Detail::CompositeOf<A>>
typename C::result operator*(double factor, A&& a) {
  return C::combination(factor, std::forward<A>(a), 0, std::nullopt, 0);
}

/// A + shift I
template <class A, class C = Detail::CompositeOf<A>>
typename C::result shifted(A&& a, double shift) {
  return C::combination(1, std::forward<A>(a), 0, std::nullopt, shift);
}

/// The transpose of an operator that has one.
template <class A, class C = Detail::CompositeOf<A>>
typename C::result transposed(A&& a) {
  return C::transpose(std::forward<A>(a));
}

/// The diagonal matrix of a vector, whose values it shares; for scaling rows or columns.
template <class Scalar, class LO, class GO, class Node>
DiagonalOperator<Scalar, LO, GO, Node> diagonal(const Tpetra::Vector<Scalar, LO, GO, Node>& d) {
  return DiagonalOperator<Scalar, LO, GO, Node>(d);
}

}  // namespace Hedra
