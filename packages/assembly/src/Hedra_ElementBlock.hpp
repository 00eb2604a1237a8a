#pragma once
/// \file
/// Elements of one kind, going into a mesh and coming out of it.

#include "detail/Hedra_Arrays.hpp"

namespace Hedra {

/// This rank's elements of one kind, by their global node numbers. Every rank gives the same kinds in the same order,
/// with no elements where it has none.
template <class GO = DefaultGlobalOrdinal, class Node = DefaultNode>
struct ElementBlock {
  /// From one element after another, in a std::vector or a one-dimensional view on the host or the device.
  template <class Numbers>
  ElementBlock(const Numbers& numbers, int nodesPerElement)
      : nodes(Detail::indicesOnDevice<GO, Node>(numbers)), size(nodesPerElement) {}

  /// From a two-dimensional view (element, node) in any layout, on the host or the device.
  template <class T, class... Properties>
  ElementBlock(const Kokkos::View<T, Properties...>& numbers)
      : ElementBlock(flattened(numbers), numbers.extent_int(1)) {}

  DeviceArray<const GO, Node> nodes;  ///< The node numbers.
  int size;                           ///< Nodes for each element.

 private:
  template <class View>
  static auto flattened(const View& numbers) {
    static_assert(View::rank == 2, "Give a two-dimensional view, or a flat array and the nodes for each element.");
    using T = typename View::non_const_value_type;
    using Space = typename View::memory_space;
    const Kokkos::View<T*, Space> flat(Kokkos::view_alloc(Kokkos::WithoutInitializing, "Hedra::input"), numbers.size());
    Kokkos::deep_copy(Kokkos::View<T**, Kokkos::LayoutRight, Space>(flat.data(), numbers.extent(0), numbers.extent(1)),
                      numbers);
    return flat;
  }
};

/// A block's nodes as this rank's columns, for use in kernels. It must not outlive its mesh.
class ElementNodes {
 public:
  /// Meshes make these.
  ElementNodes(const int* nodes, int size, int unknowns, Detail::Origin origin)
      : nodes_(nodes), size_(size), unknowns_(unknowns), origin_(origin) {}

  /// The column of one unknown at an element's node. Ghosted and Inserter take it.
  KOKKOS_FORCEINLINE_FUNCTION LocalColumn operator()(int element, int node, int component = 0) const {
    return LocalColumn(nodes_[element * size_ + node] * unknowns_ + component, origin_);
  }

 private:
  const int* nodes_;
  int size_, unknowns_;
  Detail::Origin origin_;
};

/// A block's elements in sets, within each of which no two share a node. It is the same in every run.
template <class Node = DefaultNode>
struct Colouring {
  /// The number of sets on this rank.
  int colours() const { return static_cast<int>(starts.size()) - 1; }

  /// One set's elements, on the device.
  DeviceSpan<const int, Node> elements(int colour) const {
    return DeviceSpan<const int, Node>(order.data() + starts[colour], starts[colour + 1] - starts[colour]);
  }

  DeviceArray<int, Node> order;     ///< All elements, by colour.
  std::vector<std::size_t> starts;  ///< Where each colour starts in them.
};

}  // namespace Hedra
