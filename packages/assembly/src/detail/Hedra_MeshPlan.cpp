// Planning a mesh's assembly: its graph, the slots that replace searches, and the order of elements for each strategy.
#include <KokkosGraph_Distance2Color.hpp>
#include <KokkosKernels_Handle.hpp>

#include "detail/Hedra_Instantiate.hpp"
#include "detail/Hedra_MeshState.hpp"

namespace Hedra::Detail {
namespace {

// For each owned node, itself and the nodes that share an element with it on any rank.
template <class LO, class GO, class Node>
Groups<int, Node> nodeGraph(const MeshState<LO, GO, Node>& mesh, const std::vector<GlobalEntry<GO>>& arriving) {
  const int unknowns = mesh.unknowns, owned = mesh.columns->owned() / unknowns;
  const auto columns = mesh.columns->columnMap()->getLocalMap();
  const auto extra = toDevice<Node>("Hedra::arriving entries", arriving);
  const auto all = group<int, Node>("Hedra::neighbours", owned, [&](GroupSink<int> sink) {
    Kokkos::parallel_for(
        "Hedra::list nodes", Range<Node>(0, owned), KOKKOS_LAMBDA(int node) { sink.put(node, node); });
    for (const auto& block : mesh.blocks) {
      const int *nodes = block.nodes.data(), size = block.size;
      Kokkos::parallel_for(
          "Hedra::list neighbours", Range<Node>(0, block.nodes.size()), KOKKOS_LAMBDA(int corner) {
            int* place = nodes[corner] < owned ? sink.take(nodes[corner], size - 1) : nullptr;
            const int a = corner % size;
            for (int b = 0; place != nullptr && b < size; ++b) {
              if (b != a) *place++ = nodes[corner - a + b];
            }
          });
    }
    Kokkos::parallel_for(
        "Hedra::list arriving neighbours", Range<Node>(0, extra.size()), KOKKOS_LAMBDA(std::int64_t k) {
          if (extra(k).row % unknowns != 0 || extra(k).column % unknowns != 0) return;
          sink.put(columns.getLocalElement(extra(k).row) / unknowns,
                   columns.getLocalElement(extra(k).column) / unknowns);
        });
  });
  return GroupTools<int, Node>::merged("Hedra::graph", all);
}

template <class Node>
Groups<int, Node> withUnknowns(const Groups<int, Node>& nodes, int unknowns) {
  if (unknowns == 1) return nodes;
  const Groups<int, Node> rows{DeviceArray<std::size_t, Node>("Hedra::graph offsets", nodes.count() * unknowns + 1),
                               uninitialised<int, Node>("Hedra::graph", nodes.items.size() * unknowns * unknowns)};
  Kokkos::parallel_for(
      "Hedra::expand graph", Range<Node>(0, rows.count()), KOKKOS_LAMBDA(int r) {
        const std::size_t first = nodes.offsets(r / unknowns),
                          length = (nodes.offsets(r / unknowns + 1) - first) * unknowns;
        const std::size_t begin = first * unknowns * unknowns + r % unknowns * length;
        rows.offsets(r + 1) = begin + length;
        for (std::size_t k = 0; k < length; ++k) {
          rows.items(begin + k) = nodes.items(first + k / unknowns) * unknowns + static_cast<int>(k % unknowns);
        }
      });
  return rows;
}

template <class LO, class GO, class Node>
DeviceArray<int, Node> sharedRowsOfGhosts(const GraphState<LO, GO, Node>& graph) {
  const auto finder = graph.finder;
  const int owned = graph.rows();
  const auto rows = uninitialised<int, Node>("Hedra::shared row of ghost", graph.columns->size() - owned);
  Kokkos::parallel_for(
      "Hedra::find shared rows", Range<Node>(0, rows.size()),
      KOKKOS_LAMBDA(int g) { rows(g) = finder.shared.findRow(finder.numbering.columns.getGlobalElement(owned + g)); });
  return rows;
}

template <class LO, class GO, class Node>
Slots<Node> findSlots(const GraphState<LO, GO, Node>& graph, const int* sharedRowOf, int unknowns,
                      const MeshBlock<Node>& block, const int* order) {
  const auto finder = graph.finder;
  const int *nodes = block.nodes.data(), size = block.size, owned = graph.rows();
  const auto count = static_cast<std::int64_t>(block.nodes.size()) * size;
  Slots<Node> slots{uninitialised<std::uint8_t, Node>("Hedra::element slots", count), {}};
  for (int largest = 0;; slots.high = uninitialised<std::uint16_t, Node>("Hedra::high element slots", count)) {
    std::uint8_t* low = slots.low.data();
    std::uint16_t* high = slots.high.data();
    Kokkos::parallel_reduce(
        "Hedra::find slots", Range<Node>(0, block.nodes.size()),
        KOKKOS_LAMBDA(int visit, int& most) {
          const int corner = order != nullptr ? order[visit] : visit;
          const int row = nodes[corner] * unknowns, s = row < owned ? 0 : sharedRowOf[row - owned];
          for (int b = 0; b < size; ++b) {
            const int column = nodes[corner - corner % size + b] * unknowns;
            const std::size_t place =
                row < owned ? finder.local(row, column) - finder.offsets[row]
                            : finder.shared.findEntry(s, finder.numbering.columns.getGlobalElement(column)) -
                                  finder.shared.offsets[s];
            const int slot = static_cast<int>(place) / unknowns;
            const std::size_t k = static_cast<std::size_t>(visit) * size + b;
            low[k] = static_cast<std::uint8_t>(slot);
            if (high != nullptr) high[k] = static_cast<std::uint16_t>(slot >> 8);
            most = larger(most, slot);
          }
        },
        Kokkos::Max<int>(largest));
    if (largest >= 1 << 24) throw Error(text("A node of the mesh has ", largest, " neighbours; the limit is 2^24."));
    if (largest <= UINT8_MAX || high != nullptr) return slots;
  }
}

}  // namespace

template <class LO, class GO, class Node>
const FixedGraph<LO, GO, Node>& MeshState<LO, GO, Node>::graph() {
  if (graph_) return *graph_;
  return guarded(
      comm(), [&]() -> const auto& {
        const auto crs =
            columns->makeGraph(columns->domainMap(), withUnknowns(nodeGraph(*this, shared_->arriving()), unknowns));
        const auto state = std::make_shared<GraphState<LO, GO, Node>>(crs, columns, shared_);
        sharedRowOf = sharedRowsOfGhosts(*state);
        return graph_.emplace(state);
      });
}

template <class LO, class GO, class Node>
const Slots<Node>& MeshState<LO, GO, Node>::slots(MeshBlock<Node>& block, CornerOrder order) {
  Slots<Node>& found = block.slots[static_cast<int>(order)];
  if (found.low.size() > 0 || block.elements == 0) return found;
  const int* corners = order == CornerOrder::ByNode ? block.cornersOfNodes(localNodes()).items.data() : nullptr;
  return found = findSlots(graph().state(), sharedRowOf.data(), unknowns, block, corners);
}

template <class Node>
const Groups<int, Node>& MeshBlock<Node>::cornersOfNodes(int localNodes) {
  if (corners.offsets.size() > 0) return corners;
  const auto nodeOf = nodes;
  corners = group<int, Node>("Hedra::corners of nodes", localNodes, [&](GroupSink<int> sink) {
    Kokkos::parallel_for(
        "Hedra::list corners", Range<Node>(0, nodeOf.size()),
        KOKKOS_LAMBDA(int corner) { sink.put(nodeOf(corner), corner); });
  });
  return corners;
}

// Kokkos Kernels' parallel algorithms for this speculate, so their colours, and with them the order of sums, would
// differ from run to run. Its sequential one, on the host, is repeatable and needs fewer colours.
template <class Node>
const Colouring<Node>& MeshBlock<Node>::colouring(int localNodes) {
  if (!colours.starts.empty()) return colours;
  std::vector<int> colourOf;
  if (elements > 0) {
    using Host = Kokkos::DefaultHostExecutionSpace;
    KokkosKernels::Experimental::KokkosKernelsHandle<std::size_t, int, double, Host, Kokkos::HostSpace,
                                                     Kokkos::HostSpace>
        handle;
    handle.create_distance2_graph_coloring_handle(KokkosGraph::COLORING_D2_SERIAL);
    const Kokkos::View<std::size_t*, Kokkos::HostSpace> offsets("Hedra::element offsets", elements + 1);
    for (int e = 0; e <= elements; ++e) offsets(e) = static_cast<std::size_t>(e) * size;
    KokkosGraph::Experimental::bipartite_color_rows(&handle, elements, localNodes, offsets,
                                                    Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), nodes));
    const auto found = handle.get_distance2_graph_coloring_handle()->get_vertex_colors();
    colourOf.assign(found.data(), found.data() + elements);
  }
  const std::vector<std::size_t> order = orderOf(colourOf);
  colours.order = toDevice<Node>("Hedra::elements by colour", std::vector<int>(order.begin(), order.end()));
  for (std::size_t k = 0; k < order.size(); ++k) {
    if (k == 0 || colourOf[order[k]] != colourOf[order[k - 1]]) colours.starts.push_back(k);
  }
  colours.starts.push_back(order.size());
  return colours;
}

#define HEDRA_INSTANCE(LO, GO, N)                                      \
  template const FixedGraph<LO, GO, N>& MeshState<LO, GO, N>::graph(); \
  template const Slots<N>& MeshState<LO, GO, N>::slots(MeshBlock<N>&, CornerOrder);
HEDRA_INSTANTIATE_LGN
#undef HEDRA_INSTANCE
#define HEDRA_INSTANCE(N) template struct MeshBlock<N>;
HEDRA_INSTANTIATE_N
#undef HEDRA_INSTANCE

}  // namespace Hedra::Detail
