#pragma once
// The strategies that sum element matrices into a matrix. None of them searches: a byte for each entry of an element
// matrix says where in its row it goes.

#include "Hedra_ElementKernels.hpp"
#include "Hedra_FixedMatrix.hpp"
#include "detail/Hedra_MeshState.hpp"

namespace Hedra::Detail {

// One thread runs through the elements in order, which is reproducible without colours. Otherwise gathering wins unless
// it would repeat a large whole-element functor for each row.
template <class Kernel, class Exec>
Strategy strategyFor(const Kernel& kernel, const Exec& exec) {
  if (kernel.strategy != Strategy::Default) return kernel.strategy;
  if (Kernel::form == ElementForm::Row) return Strategy::Gathered;
  if (!isGpu<Exec>) return exec.concurrency() == 1 ? Strategy::Atomic : Strategy::Coloured;
  return Kernel::form == ElementForm::Matrix && Kernel::size <= 8 ? Strategy::Gathered : Strategy::Coloured;
}

// A GPU adds atomically even within a colour, as it then need not wait for the old value.
struct Adder {
  template <class Exec>
  Adder(Strategy strategy, const Exec& exec)
      : atomic(isGpu<Exec> || (strategy == Strategy::Atomic && exec.concurrency() > 1)) {}

  template <class Scalar>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(Scalar& target, Scalar value) const {
    if (HEDRA_ON_GPU || atomic) {
      Kokkos::atomic_add(&target, value);
    } else {
      target += value;
    }
  }
  bool atomic;
};

template <class Work>
struct InOrder {
  const int* order;
  Work work;

  KOKKOS_FORCEINLINE_FUNCTION void operator()(int i) const { work(order != nullptr ? order[i] : i); }
};

// Calls work(element) for all of a block, colour by colour or all at once.
template <class Node, class Work>
void forElements(const char* label, const typename Node::execution_space& exec, MeshBlock<Node>& block, int localNodes,
                 Strategy strategy, const Work& work) {
  if (strategy == Strategy::Atomic) return forEach<Node>(label, exec, block.elements, InOrder<Work>{nullptr, work});
  const Colouring<Node>& colouring = block.colouring(localNodes);
  for (int c = 0; c < colouring.colours(); ++c) {
    forEach<Node>(label, exec, colouring.elements(c).extent_int(0), InOrder<Work>{colouring.elements(c).data(), work});
  }
}

template <int Nodes>
struct SlotReader {
  const std::uint8_t* low;
  const std::uint16_t* high;

  struct alignas(smaller(Nodes & -Nodes, 16)) Bytes {
    std::uint8_t of[Nodes];
  };
  KOKKOS_FORCEINLINE_FUNCTION Bytes read(int corner) const { return reinterpret_cast<const Bytes*>(low)[corner]; }

  // Calls add(place in the matrix row, value) for each entry of an element row.
  template <class Row, class Add>
  KOKKOS_FORCEINLINE_FUNCTION void spread(int corner, const Bytes& bytes, Row& row, const Add& add) const {
    constexpr int unknowns = Row::size / Nodes;
    HEDRA_UNROLL
    for (int b = 0; b < Nodes; ++b) {
      const int slot =
          high == nullptr ? bytes.of[b] : bytes.of[b] | high[static_cast<std::size_t>(corner) * Nodes + b] << 8;
      for (int d = 0; d < unknowns; ++d) add(slot * unknowns + d, row[b * unknowns + d]);
    }
  }
};

// Where the row of a local column is summed: in the matrix if this rank owns it, and among the shared rows if not.
template <class Scalar>
struct RowPlaces {
  FillTargets<Scalar> targets;
  const std::size_t *offsets, *sharedOffsets;
  const int* sharedRowOf;
  int owned;

  KOKKOS_FORCEINLINE_FUNCTION Scalar* values(int row) const {
    return row < owned ? targets.values + offsets[row] : targets.shared + sharedOffsets[sharedRowOf[row - owned]];
  }
  KOKKOS_FORCEINLINE_FUNCTION Scalar& load(int row) const {
    return row < owned ? targets.loads[row] : targets.sharedLoads[sharedRowOf[row - owned]];
  }
};

template <class Scalar, class Kernel>
struct GatherElements {
  Kernel kernel;
  SlotReader<Kernel::nodes> slots;
  RowPlaces<Scalar> places;
  const std::size_t* starts;
  const int* corners;
  bool withLoads, keepLoads;

  template <class LO, class GO, class Node>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(Row<Scalar, LO, GO, Node> row) const {
    const Scalar load = gather(row.index().value, &row[0]);
    if (withLoads)
      places.targets.loads[row.index().value] = keepLoads ? places.targets.loads[row.index().value] + load : load;
  }

  KOKKOS_FUNCTION void operator()(int ghost) const {
    if (places.sharedRowOf[ghost] < 0) return;
    const Scalar load = gather(places.owned + ghost, places.values(places.owned + ghost));
    if (withLoads) places.load(places.owned + ghost) += load;
  }

  KOKKOS_FORCEINLINE_FUNCTION Scalar gather(int row, Scalar* values) const {
    const int node = row / Kernel::unknowns, count = static_cast<int>(starts[node + 1] - starts[node]);
    if (count == 0) return 0;
    // The next element's slots are on their way while this one is computed.
    const int* mine = corners + starts[node];
    int next = mine[0];
    auto nextBytes = slots.read(next);
    Scalar load = 0;
    for (int k = 0; k < count; ++k) {
      const int corner = next;
      const auto bytes = nextBytes;
      next = mine[smaller(k + 1, count - 1)];
      nextBytes = slots.read(next);
      auto part = kernel.template row<Scalar>(corner / Kernel::nodes,
                                              corner % Kernel::nodes * Kernel::unknowns + row % Kernel::unknowns);
      slots.spread(corner, bytes, part, [&](int place, Scalar value) { values[place] += value; });
      load += part.load();
    }
    return load;
  }
};

template <class Scalar, class Kernel>
struct ScatterElement {
  Kernel kernel;
  SlotReader<Kernel::nodes> slots;
  RowPlaces<Scalar> places;
  const int* nodes;
  bool withLoads;
  Adder add;

  KOKKOS_FORCEINLINE_FUNCTION void operator()(int element) const {
    kernel.template forEachRow<Scalar>(element, [&](auto& part) {
      const int corner = element * Kernel::nodes + part.node(),
                row = nodes[corner] * Kernel::unknowns + part.component();
      Scalar* values = places.values(row);
      slots.spread(corner, slots.read(corner), part, [&](int place, Scalar value) { add(values[place], value); });
      if (withLoads) add(places.load(row), part.load());
    });
  }
};

// Adds one block. With Combine::Replace it first overwrites what the matrix and the loads held.
template <class Scalar, class LO, class GO, class Node, class Kernel>
void fillBlock(const typename Node::execution_space& exec, MeshState<LO, GO, Node>& mesh, MeshBlock<Node>& block,
               const MatrixState<Scalar, LO, GO, Node>& A, const FillTargets<Scalar>& targets, bool withLoads,
               Combine combine, const Kernel& kernel) {
  Kernel::template checkSignature<Scalar>();
  const GraphState<LO, GO, Node>& graph = A.graph.state();
  const SlotReader<Kernel::nodes> slots{block.slots.data(), block.highSlots.data()};
  const RowPlaces<Scalar> places{targets, graph.finder.offsets, graph.finder.shared.offsets, mesh.sharedRowOf.data(),
                                 graph.rows()};
  const Strategy strategy = strategyFor(kernel, exec);
  if (strategy == Strategy::Gathered) {
    const auto& corners = block.cornersOfNodes(mesh.localNodes());
    const GatherElements<Scalar, Kernel> gather{
        kernel, slots, places, corners.offsets.data(), corners.items.data(), withLoads, combine == Combine::Add};
    forEach<Node>("Hedra::gather shared rows", exec, static_cast<int>(mesh.sharedRowOf.size()), gather);
    fillTiles("Hedra::gather elements", exec, graph, targets.values, combine, gather);
  } else {
    if (combine == Combine::Replace) A.zero(exec, targets);
    forElements(
        "Hedra::scatter elements", exec, block, mesh.localNodes(), strategy,
        ScatterElement<Scalar, Kernel>{kernel, slots, places, block.nodes.data(), withLoads, Adder(strategy, exec)});
  }
}

}  // namespace Hedra::Detail
