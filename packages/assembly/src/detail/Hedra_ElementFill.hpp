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
  KOKKOS_FORCEINLINE_FUNCTION Bytes read(int visit) const { return reinterpret_cast<const Bytes*>(low)[visit]; }

  // Calls add(place in the matrix row, value) for each entry of an element row.
  template <class Row, class Add>
  KOKKOS_FORCEINLINE_FUNCTION void spread(int visit, const Bytes& bytes, Row& row, const Add& add) const {
    constexpr int unknowns = Row::size / Nodes;
    const auto addAll = [&](const auto& slotOf) {
      HEDRA_UNROLL
      for (int b = 0; b < Nodes; ++b) {
        const int slot = slotOf(b);
        for (int d = 0; d < unknowns; ++d) add(slot * unknowns + d, row[b * unknowns + d]);
      }
    };
    if (high == nullptr) return addAll([&](int b) { return bytes.of[b]; });
    addAll([&](int b) { return bytes.of[b] | high[static_cast<std::size_t>(visit) * Nodes + b] << 8; });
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

// On a GPU several threads can share a row. They compute consecutive elements, which have much of their data in common,
// and take turns to add them in order.
template <class Scalar, class Kernel>
struct GatherElements : TeamBody {
  Kernel kernel;
  SlotReader<Kernel::nodes> slots;
  RowPlaces<Scalar> places;
  const std::size_t* starts;
  const int* corners;
  bool sharesRows, withLoads, keepLoads;

  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(const Team& team, const Tiles& graph, const Tile& tile,
                                              Scalar* values) const {
    // Four threads, or eight where the numbering is scattered and their data has less in common with other rows'.
    const int shift = !sharesRows ? 0 : tile.kind == TileKind::Plain ? 3 : 2;
    HEDRA_ROLLED
    for (int first = 0; first < tile.rows; first += Team::size >> shift) {
      const int t = first + (team.thread >> shift), row = tile.firstRow + smaller(t, tile.rows - 1);
      gather(team, 1 << shift, t < tile.rows, row, values + graph.starts[row], keepLoads);
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION void onCpu(int row, const TileRow&, Scalar* values) const {
    gather(SoloTeam{}, 1, true, row, values, keepLoads);
  }

  KOKKOS_FUNCTION void operator()(int ghost) const {
    if (places.sharedRowOf[ghost] < 0) return;
    gather(SoloTeam{}, 1, true, places.owned + ghost, places.values(places.owned + ghost), true);
  }

  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION void gather(const Team& team, int parts, bool wanted, int row, Scalar* values,
                                          bool keepLoad) const {
    const int node = row / Kernel::unknowns, part = team.thread & (parts - 1);
    const int begin = static_cast<int>(starts[node]), count = wanted ? static_cast<int>(starts[node + 1]) - begin : 0;
    const auto inTurns = [&](bool takesPart, const auto& work) {
      HEDRA_ROLLED
      for (int turn = 0; turn < parts; ++turn) {
        if (takesPart && turn == part) work();
        team.syncLanes();
      }
    };
    // The next element's number is on its way while this one is computed.
    int next = part < count ? corners[begin + part] : 0;
    Scalar load = 0;
    HEDRA_ROLLED
    for (int k = part; team.anyLane(k < count); k += parts) {
      typename Kernel::template Row<Scalar> entries(0, 0);
      typename SlotReader<Kernel::nodes>::Bytes bytes{};
      if (k < count) {
        const unsigned corner = next;
        next = corners[begin + smaller(k + parts, count - 1)];
        bytes = slots.read(begin + k);
        entries = kernel.template row<Scalar>(corner / Kernel::nodes,
                                              corner % Kernel::nodes * Kernel::unknowns + row % Kernel::unknowns);
        load += entries.load();
      }
      inTurns(k < count, [&] {
        slots.spread(begin + k, bytes, entries, [&](int place, Scalar value) { values[place] += value; });
      });
    }
    if (withLoads) inTurns(wanted, [&] { places.load(row) = keepLoad || part > 0 ? places.load(row) + load : load; });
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
  const Strategy strategy = strategyFor(kernel, exec);
  const Slots<Node>& found =
      mesh.slots(block, strategy == Strategy::Gathered ? CornerOrder::ByNode : CornerOrder::ByElement);
  const SlotReader<Kernel::nodes> slots{found.low.data(), found.high.data()};
  const RowPlaces<Scalar> places{targets, graph.finder.offsets, graph.finder.shared.offsets, mesh.sharedRowOf.data(),
                                 graph.rows()};
  if (strategy == Strategy::Gathered) {
    const auto& corners = block.cornersOfNodes(mesh.localNodes());
    const bool manyEach = block.nodes.size() > std::size_t{12} * mesh.localNodes() * Kernel::unknowns;
    const GatherElements<Scalar, Kernel> gather{{},
                                                kernel,
                                                slots,
                                                places,
                                                corners.offsets.data(),
                                                corners.items.data(),
                                                manyEach,
                                                withLoads,
                                                combine == Combine::Add};
    forEach<Node>("Hedra::gather shared rows", exec, static_cast<int>(mesh.sharedRowOf.size()), gather);
    fillTiles("Hedra::gather elements", exec, graph.analysis, targets.values, combine, gather);
  } else {
    if (combine == Combine::Replace) A.zero(exec, targets);
    forElements(
        "Hedra::scatter elements", exec, block, mesh.localNodes(), strategy,
        ScatterElement<Scalar, Kernel>{kernel, slots, places, block.nodes.data(), withLoads, Adder(strategy, exec)});
  }
}

}  // namespace Hedra::Detail
