#pragma once
// What all copies of an ElementMesh share. A local node is a local column divided by the unknowns at a node.

#include "Hedra_ElementBlock.hpp"
#include "Hedra_FixedGraph.hpp"

namespace Hedra::Detail {

// For each corner and each node of its element: that node's place among the nodes in the corner's row. The high parts
// exist only if some row has more than 256 nodes.
template <class Node>
struct Slots {
  DeviceArray<std::uint8_t, Node> low;
  DeviceArray<std::uint16_t, Node> high;
};

// Each strategy reads its slots in the order in which it visits corners.
enum class CornerOrder { ByElement, ByNode };

template <class Node>
struct MeshBlock {
  int size, elements;
  DeviceArray<int, Node> nodes;  // local; node a of element e is at e * size + a, which is called a corner

  // Both are made on first use.
  const Groups<int, Node>& cornersOfNodes(int localNodes);
  const Colouring<Node>& colouring(int localNodes);

  Groups<int, Node> corners;
  Colouring<Node> colours;
  std::array<Slots<Node>, 2> slots;
};

template <class LO, class GO, class Node>
class MeshState {
 public:
  using Map = Tpetra::Map<LO, GO, Node>;

  // Collective. Without a map, each node goes to the lowest rank that has an element on it.
  MeshState(const RCP<const Comm>& comm, RCP<const Map> owners, const std::vector<ElementBlock<GO, Node>>& input,
            int unknownsPerNode);

  // Collective on first use.
  const FixedGraph<LO, GO, Node>& graph();

  // Local, once the graph exists; made on first use.
  const Slots<Node>& slots(MeshBlock<Node>& block, CornerOrder order);

  const Comm& comm() const { return *nodeMap->getComm(); }
  int localNodes() const { return columns->size() / unknowns; }
  MeshBlock<Node>& block(int index);
  ElementNodes nodesOf(const MeshBlock<Node>& of) const {
    return {of.nodes.data(), of.size, unknowns, columns->origin()};
  }

  // Throws unless there is one kernel for each block, of that block's shape.
  template <class... Kernels>
  void requireFit() const {
    requireFit({Kernels::nodes...}, {Kernels::unknowns...});
  }

  const int unknowns;
  RCP<const Map> nodeMap;
  std::shared_ptr<ColumnSpace<LO, GO, Node>> columns;
  std::vector<MeshBlock<Node>> blocks;
  DeviceArray<int, Node> sharedRowOf;  // for each ghost column, its shared row or -1

 private:
  void requireFit(std::initializer_list<int> nodes, std::initializer_list<int> unknownsPerNode) const;

  std::shared_ptr<SharedRows<LO, GO, Node>> shared_;
  std::optional<FixedGraph<LO, GO, Node>> graph_;
};

}  // namespace Hedra::Detail
