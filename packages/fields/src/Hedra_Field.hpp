#pragma once
/// \file
/// Tpetra vectors and Kokkos views as fields. They are wrapped, never copied, and may change between statements.

#include "detail/Hedra_Tree.hpp"

namespace Hedra {
namespace Detail {

template <class T>
struct BoundArray {
  T* data;

  KOKKOS_FORCEINLINE_FUNCTION void begin() {}
  template <class Point>
  KOKKOS_FORCEINLINE_FUNCTION T& at(const Point& point) const {
    return data[point.linear()];
  }
  template <class Point>
  KOKKOS_FORCEINLINE_FUNCTION std::remove_const_t<T> operator()(const Point& point) const {
    return at(point);
  }
};

template <class T, int Rank>
struct BoundView {
  T* data;
  std::int64_t strides[Rank];

  KOKKOS_FORCEINLINE_FUNCTION void begin() {}
  template <class Point>
  KOKKOS_FORCEINLINE_FUNCTION T& at(const Point& point) const {
    if constexpr (std::is_same_v<Point, FlatPoint>) {
      return data[point.index];
    } else if constexpr (Rank == 1) {
      return data[point.linear() * strides[0]];
    } else {
      std::int64_t offset = 0;
      for (int axis = 0; axis < Rank; ++axis) offset += point.at[axis] * strides[axis];
      return data[offset];
    }
  }
  template <class Point>
  KOKKOS_FORCEINLINE_FUNCTION std::remove_const_t<T> operator()(const Point& point) const {
    return at(point);
  }
};

}  // namespace Detail

/// A Tpetra vector in expressions; see field().
template <class Vector>
class VectorField : public Detail::Leaf {
 public:
  /// Shares the vector's values.
  explicit VectorField(const Vector& vector) : vector_(std::make_shared<std::remove_const_t<Vector>>(vector)) {}
  /// Copies are the same field.
  VectorField(const VectorField&) = default;
  /// Wraps something else. It copies no values, so `field(x) = field(y)` does not compile: write `<<=`.
  VectorField& operator=(const VectorField&) & = default;

  /// \cond
  static constexpr Detail::Traits traits{0, Location::Anywhere, true, false, false};
  static constexpr bool assignable = !std::is_const_v<Vector>;
  using node_type = typename Vector::node_type;
  using Scalar = typename Vector::scalar_type;

  template <class Exec>
  Detail::BoundArray<const Scalar> bind(Detail::Binder& binder, const Exec&, Detail::Depth depth) const {
    const Scalar* data = Detail::readable(*vector_);
    binder.usesMap(*vector_->getMap());
    binder.reads(Detail::Footprint::dense(data, Detail::lengthOf(*vector_)), depth);
    return {data};
  }
  Detail::BoundArray<Scalar> bindTarget(Detail::Binder& binder) const {
    Scalar* data = Detail::writable(*vector_);
    binder.usesMap(*vector_->getMap());
    binder.writes(Detail::Footprint::dense(data, Detail::lengthOf(*vector_)));
    return {data};
  }
  /// \endcond

 private:
  std::shared_ptr<Vector> vector_;
};

/// A Kokkos view in expressions; see field().
template <class View, class Node = DefaultNode>
class ViewField : public Detail::Leaf {
  static constexpr int rank = View::rank;
  static_assert(rank >= 1 && rank <= 3, "A field wraps a view with one, two or three indices.");
  static_assert(Kokkos::SpaceAccessibility<typename Node::execution_space, typename View::memory_space>::accessible,
                "A field wraps a view in the device's memory. Copy this one there first.");

 public:
  /// Shares the view's values. The communicator, which may be null, is the one that reductions sum over.
  ViewField(View view, RCP<const Comm> comm) : view_(std::move(view)), comm_(std::move(comm)) {}
  /// Copies are the same field.
  ViewField(const ViewField&) = default;
  /// Wraps something else. It copies no values, so `field(x) = field(y)` does not compile: write `<<=`.
  ViewField& operator=(const ViewField&) & = default;

  /// \cond
  static constexpr Detail::Traits traits{0, Location::Anywhere, true, false, false, true, (rank > 1)};
  static constexpr bool assignable = !std::is_const_v<typename View::value_type>;
  using node_type = Node;
  using Bound = Detail::BoundView<typename View::value_type, rank>;

  template <class Exec>
  Bound bind(Detail::Binder& binder, const Exec&, Detail::Depth depth) const {
    binder.usesComm(comm_.get());
    binder.reads(footprint(), depth);
    return bound();
  }
  Bound bindTarget(Detail::Binder& binder) const {
    binder.usesComm(comm_.get());
    binder.writes(footprint());
    return bound();
  }
  /// \endcond

 private:
  Bound bound() const {
    Bound result{view_.data(), {}};
    for (int axis = 0; axis < rank; ++axis) result.strides[axis] = view_.stride(axis);
    return result;
  }
  Detail::Footprint footprint() const {
    Detail::Footprint memory = Detail::Footprint::dense(view_.data(), 0);
    memory.rank = rank;
    for (int axis = 0; axis < rank; ++axis) {
      memory.extents[axis] = view_.extent(axis);
      memory.strides[axis] = view_.stride(axis) * memory.itemBytes;
    }
    return memory;
  }

  View view_;
  RCP<const Comm> comm_;
};

/// A Tpetra vector as a field. For stencils, wrap it in a CellField instead.
template <class Scalar, class LO, class GO, class Node>
VectorField<Tpetra::Vector<Scalar, LO, GO, Node>> field(Tpetra::Vector<Scalar, LO, GO, Node>& x) {
  return VectorField<Tpetra::Vector<Scalar, LO, GO, Node>>(x);
}

/// The same, read-only.
template <class Scalar, class LO, class GO, class Node>
VectorField<const Tpetra::Vector<Scalar, LO, GO, Node>> field(const Tpetra::Vector<Scalar, LO, GO, Node>& x) {
  return VectorField<const Tpetra::Vector<Scalar, LO, GO, Node>>(x);
}

/// A device view with up to three indices, in any layout, as a field. With fields of a grid, index (i, j, k) is this
/// rank's cell (i, j, k). A reduction over views alone takes its ranks from `comm`.
template <class Node = DefaultNode, class T, class... Properties>
ViewField<Kokkos::View<T, Properties...>, Node> field(const Kokkos::View<T, Properties...>& view,
                                                      RCP<const Comm> comm = Teuchos::null) {
  return {view, std::move(comm)};
}

}  // namespace Hedra
