#pragma once
/// \file
/// The three forms that an element functor can take. `Nodes` is the number of nodes of an element and `Unknowns` that
/// of unknowns at a node. Within an element, unknown c of node a has the index a * Unknowns + c.

#include "Hedra_Types.hpp"
#include "detail/Hedra_Versions.hpp"

namespace Hedra {

/// How contributions to one entry are kept from racing.
enum class Strategy {
  Default,   ///< The fastest reproducible one for the functor's form and the hardware.
  Gathered,  ///< Each matrix row collects from its elements. Reproducible; calls the functor once for each element row.
  Coloured,  ///< Elements that share no node run together. Reproducible; one kernel for each colour.
  Atomic     ///< One kernel with atomic additions. With several threads, sums differ in their last bits between runs.
};

/// One row of an element matrix and its entry of the load vector. They arrive zeroed.
template <int Nodes, int Unknowns = 1, class Scalar = DefaultScalar>
class ElementRow {
 public:
  static constexpr int size = Nodes * Unknowns;  ///< The number of entries.

  /// Hedra's kernels make these.
  KOKKOS_FORCEINLINE_FUNCTION ElementRow(int element, int index) : element_(element), index_(index) {}

  /// The element's position in its block on this rank.
  KOKKOS_FORCEINLINE_FUNCTION int element() const { return element_; }
  /// Which row of the element matrix this is.
  KOKKOS_FORCEINLINE_FUNCTION int index() const { return index_; }
  /// Which of the element's nodes it belongs to.
  KOKKOS_FORCEINLINE_FUNCTION int node() const { return index_ / Unknowns; }
  /// Which of that node's unknowns it belongs to.
  KOKKOS_FORCEINLINE_FUNCTION int component() const { return index_ % Unknowns; }
  /// Entry j.
  KOKKOS_FORCEINLINE_FUNCTION Scalar& operator[](int j) { return values_[j]; }
  /// The load.
  KOKKOS_FORCEINLINE_FUNCTION Scalar& load() { return load_; }

 private:
  int element_, index_;
  Scalar values_[size] = {}, load_ = 0;
};

/// A whole element matrix and load vector. They arrive zeroed.
template <int Nodes, int Unknowns = 1, class Scalar = DefaultScalar>
class ElementMatrix {
 public:
  static constexpr int size = Nodes * Unknowns;  ///< The number of rows and of columns.

  /// Hedra's kernels make these.
  KOKKOS_FORCEINLINE_FUNCTION explicit ElementMatrix(int element) : element_(element) {}

  /// The element's position in its block on this rank.
  KOKKOS_FORCEINLINE_FUNCTION int element() const { return element_; }
  /// Entry (i, j).
  KOKKOS_FORCEINLINE_FUNCTION Scalar& operator()(int i, int j) { return values_[i][j]; }
  /// Load i.
  KOKKOS_FORCEINLINE_FUNCTION Scalar& load(int i) { return loads_[i]; }

 private:
  int element_;
  Scalar values_[size][size] = {}, loads_[size] = {};
};

/// An element's product y = K x, for a functor that never forms K. y arrives zeroed.
template <int Nodes, int Unknowns = 1, class Scalar = DefaultScalar>
struct ElementAction {
  static constexpr int size = Nodes * Unknowns;  ///< The length of x and y.

  int element;          ///< The element's position in its block on this rank.
  Scalar x[size] = {};  ///< The operand at the element's unknowns.
  Scalar y[size] = {};  ///< The result.
};

namespace Detail {

enum class ElementForm { Row, Matrix, Action };

// A functor of any form, offering all three.
template <ElementForm Form, int Nodes, int Unknowns, class Functor>
struct ElementKernel {
  static constexpr ElementForm form = Form;
  static constexpr int nodes = Nodes, unknowns = Unknowns, size = Nodes * Unknowns;
  template <class Scalar>
  using Row = ElementRow<Nodes, Unknowns, Scalar>;
  template <class Scalar>
  using Matrix = ElementMatrix<Nodes, Unknowns, Scalar>;
  template <class Scalar>
  using Action = ElementAction<Nodes, Unknowns, Scalar>;

  Functor functor;
  Strategy strategy;

  template <class Scalar>
  static constexpr void checkSignature() {
    static_assert(Form != ElementForm::Row || std::is_invocable_v<const Functor&, Row<Scalar>&>,
                  "The functor of byRow<Nodes, Unknowns> takes a Hedra::ElementRow<Nodes, Unknowns>&.");
    static_assert(Form != ElementForm::Matrix || std::is_invocable_v<const Functor&, Matrix<Scalar>&>,
                  "The functor of byElement<Nodes, Unknowns> takes a Hedra::ElementMatrix<Nodes, Unknowns>&.");
    static_assert(Form != ElementForm::Action || std::is_invocable_v<const Functor&, Action<Scalar>&>,
                  "The functor of byAction<Nodes, Unknowns> takes a Hedra::ElementAction<Nodes, Unknowns>&.");
    static_assert(!std::is_invocable_v<const Functor&, Row<Scalar>> &&
                      !std::is_invocable_v<const Functor&, Matrix<Scalar>> &&
                      !std::is_invocable_v<const Functor&, Action<Scalar>>,
                  "An element functor must take its argument by reference (&), or what it writes is lost.");
  }

  template <class Scalar>
  KOKKOS_FORCEINLINE_FUNCTION Row<Scalar> row(int element, int i) const {
    Row<Scalar> row(element, i);
    if constexpr (Form == ElementForm::Row) {
      functor(row);
    } else {
      forEachRow<Scalar>(element, [&](Row<Scalar>& candidate) {
        if (candidate.index() == i) row = candidate;
      });
    }
    return row;
  }

  template <class Scalar, class Visit>
  KOKKOS_FORCEINLINE_FUNCTION void forEachRow(int element, const Visit& visit) const {
    if constexpr (Form == ElementForm::Row) {
      for (int i = 0; i < size; ++i) {
        Row<Scalar> next = row<Scalar>(element, i);
        visit(next);
      }
    } else {
      Matrix<Scalar> K = matrix<Scalar>(element);
      const auto visitRow = [&](int i) {
        Row<Scalar> next(element, i);
        for (int j = 0; j < size; ++j) next[j] = K(i, j);
        next.load() = K.load(i);
        visit(next);
      };
      // Unrolled, a small matrix stays in registers.
      if constexpr (size <= 12) {
        HEDRA_UNROLL
        for (int i = 0; i < size; ++i) visitRow(i);
      } else {
        for (int i = 0; i < size; ++i) visitRow(i);
      }
    }
  }

  template <class Scalar>
  KOKKOS_FORCEINLINE_FUNCTION void act(Action<Scalar>& action) const {
    if constexpr (Form == ElementForm::Action) {
      functor(action);
    } else {
      forEachRow<Scalar>(action.element, [&](Row<Scalar>& next) {
        for (int j = 0; j < size; ++j) action.y[next.index()] += next[j] * action.x[j];
      });
    }
  }

 private:
  template <class Scalar>
  KOKKOS_FORCEINLINE_FUNCTION Matrix<Scalar> matrix(int element) const {
    Matrix<Scalar> K(element);
    if constexpr (Form == ElementForm::Matrix) {
      functor(K);
    } else {
      for (int j = 0; j < size; ++j) {
        Action<Scalar> unit{element};
        unit.x[j] = 1;
        functor(unit);
        for (int i = 0; i < size; ++i) K(i, j) = unit.y[i];
      }
    }
    return K;
  }
};

}  // namespace Detail

/// A functor `(ElementRow<Nodes, Unknowns>&)` that gives one row of an element matrix. Usually the fastest form.
template <int Nodes, int Unknowns = 1, class Functor>
Detail::ElementKernel<Detail::ElementForm::Row, Nodes, Unknowns, Functor> byRow(const Functor& functor,
                                                                                Strategy strategy = Strategy::Default) {
  return {functor, strategy};
}

/// A functor `(ElementMatrix<Nodes, Unknowns>&)` that gives a whole element matrix.
template <int Nodes, int Unknowns = 1, class Functor>
Detail::ElementKernel<Detail::ElementForm::Matrix, Nodes, Unknowns, Functor> byElement(
    const Functor& functor, Strategy strategy = Strategy::Default) {
  return {functor, strategy};
}

/// A functor `(ElementAction<Nodes, Unknowns>&)` that applies an element. Where entries are needed, Hedra applies it to
/// unit vectors.
template <int Nodes, int Unknowns = 1, class Functor>
Detail::ElementKernel<Detail::ElementForm::Action, Nodes, Unknowns, Functor> byAction(
    const Functor& functor, Strategy strategy = Strategy::Default) {
  return {functor, strategy};
}

}  // namespace Hedra
