// Numbering a mesh: the owners of its nodes, its ghosts and the rows that it shares with other ranks.
#include "detail/Hedra_MeshState.hpp"

#include "detail/Hedra_Instantiate.hpp"

namespace Hedra::Detail {
namespace {

template <class GO, class Node>
void checkBlock(const ElementBlock<GO, Node>& block, int index, int unknowns, int rank) {
  const auto nodes = block.nodes;
  const auto corners = static_cast<std::int64_t>(nodes.size());
  const std::string name = text("Element block ", index, " of rank ", rank);
  if (block.size < 1 || corners % block.size != 0) {
    throw Error(text(name, " has ", corners, " node numbers, which do not make elements of ", block.size, " nodes."));
  }
  if (corners > INT_MAX) throw Error(text(name, " has ", corners, " node numbers; split it into blocks below 2^31."));
  const GO limit = std::numeric_limits<GO>::max() / unknowns - 1;
  const std::int64_t bad = findFirst<Node>(
      corners, KOKKOS_LAMBDA(std::int64_t k) { return nodes(k) < 0 || nodes(k) > limit; });
  if (bad < corners) {
    throw Error(text(name, " gives element ", bad / block.size, " the node ", valueAt(nodes, bad),
                     ", but node numbers run from 0 to ", limit, "."));
  }
}

template <class LO, class GO, class Node>
RCP<const Tpetra::Map<LO, GO, Node>> chooseOwners(const RCP<const Comm>& comm,
                                                  const std::vector<ElementBlock<GO, Node>>& blocks) {
  std::vector<std::int64_t> touched;
  for (const auto& block : blocks) {
    const std::vector<std::int64_t> more = distinct<Node>(converted<std::int64_t, Node, GO>(block.nodes));
    touched.insert(touched.end(), more.begin(), more.end());
  }
  if (blocks.size() > 1) sortAndMerge(touched);
  std::vector<GO> mine(touched.begin(), touched.end());
  if (comm->getSize() > 1) {
    const std::vector<Place> first = lowestHolders(comm, touched, touched);
    mine.clear();
    for (std::size_t i = 0; i < touched.size(); ++i) {
      if (first[i].rank == comm->getRank()) mine.push_back(static_cast<GO>(touched[i]));
    }
  }
  return Owners<LO, GO, Node>::mapOf(mine, comm);
}

template <class GO>
std::vector<GO> unknownsOf(const std::vector<GO>& nodes, int unknowns) {
  std::vector<GO> all;
  all.reserve(nodes.size() * unknowns);
  for (const GO node : nodes) {
    for (int c = 0; c < unknowns; ++c) all.push_back(node * unknowns + c);
  }
  return all;
}

// Appends the pairs of nodes that the block's elements give to rows of other ranks.
template <class LO, class GO, class Node>
void appendSharedPairs(const Tpetra::Map<LO, GO, Node>& nodeMap, const ElementBlock<GO, Node>& block,
                       std::vector<GlobalEntry<GO>>& pairs) {
  const auto owned = nodeMap.getLocalMap();
  const auto nodes = block.nodes;
  const int size = block.size;
  const auto foreign = select<int, Node>(
      "Hedra::foreign corners", nodes.size(),
      KOKKOS_LAMBDA(std::int64_t k) { return owned.getLocalElement(nodes(k)) < 0; });
  const auto found = uninitialised<GlobalEntry<GO>, Node>("Hedra::shared pairs", foreign.size() * size);
  Kokkos::parallel_for(
      "Hedra::list shared pairs", Range<Node>(0, found.size()), KOKKOS_LAMBDA(std::int64_t k) {
        const int corner = foreign(k / size);
        found(k) = {nodes(corner), nodes(corner - corner % size + k % size)};
      });
  const auto more = toHost(found);
  pairs.insert(pairs.end(), more.begin(), more.end());
}

template <class LO, class GO, class Node>
MeshBlock<Node> numberLocally(const Tpetra::Map<LO, GO, Node>& columnMap, const ElementBlock<GO, Node>& block,
                              int unknowns) {
  const auto columns = columnMap.getLocalMap();
  const auto global = block.nodes;
  const auto local = uninitialised<int, Node>("Hedra::element nodes", global.size());
  Kokkos::parallel_for(
      "Hedra::number nodes", Range<Node>(0, global.size()),
      KOKKOS_LAMBDA(std::int64_t k) { local(k) = columns.getLocalElement(global(k) * unknowns) / unknowns; });
  return {block.size, static_cast<int>(global.size() / block.size), local, {}, {}, {}};
}

}  // namespace

template <class LO, class GO, class Node>
MeshState<LO, GO, Node>::MeshState(const RCP<const Comm>& comm, RCP<const Map> owners,
                                   const std::vector<ElementBlock<GO, Node>>& input, int unknownsPerNode)
    : unknowns(unknownsPerNode), nodeMap(std::move(owners)) {
  using Directory = Owners<LO, GO, Node>;
  const int count = static_cast<int>(input.size()), most = reduced(*comm, Teuchos::REDUCE_MAX, count);
  together(*comm, [&] {
    if (unknowns < 1) throw Error(text("A mesh needs at least one unknown at each node, not ", unknowns, "."));
    if (count == 0 || count != most) {
      throw Error(
          text("Every rank gives a mesh the same element blocks, at least one, even if they are empty; but rank ",
               comm->getRank(), " gives ", count, " and the most is ", most, "."));
    }
    for (int b = 0; b < count; ++b) checkBlock(input[b], b, unknowns, comm->getRank());
  });
  if (nodeMap.is_null()) {
    nodeMap = chooseOwners<LO, GO, Node>(comm, input);
  } else {
    Directory::requireOneToOne(nodeMap, "the node map");
  }

  std::vector<GlobalEntry<GO>> pairs, entries;
  for (const auto& block : input) appendSharedPairs(*nodeMap, block, pairs);
  sortAndMerge(pairs);
  std::vector<GO> ghosts;
  for (const auto& [row, column] : pairs) {
    ghosts.push_back(row);
    for (int c = 0; c < unknowns * unknowns; ++c)
      entries.push_back({row * unknowns + c / unknowns, column * unknowns + c % unknowns});
  }
  sortAndMerge(ghosts);
  Directory::find(*nodeMap, ghosts, "node", "the node map");

  const auto map =
      unknowns == 1 ? nodeMap : Directory::mapOf(unknownsOf(Directory::indicesOf(*nodeMap), unknowns), comm);
  shared_ = std::make_shared<SharedRows<LO, GO, Node>>(*map, std::move(entries));
  for (const auto& entry : shared_->arriving()) {
    if (map->getLocalElement(entry.column) < 0) ghosts.push_back(entry.column / unknowns);
  }
  sortAndMerge(ghosts);
  columns = std::make_shared<ColumnSpace<LO, GO, Node>>(map, unknownsOf(ghosts, unknowns));
  for (const auto& block : input) blocks.push_back(numberLocally(*columns->columnMap(), block, unknowns));
}

template <class LO, class GO, class Node>
MeshBlock<Node>& MeshState<LO, GO, Node>::block(int index) {
  if (index < 0 || index >= static_cast<int>(blocks.size())) {
    throw Error(text("Element block ", index, " was asked of a mesh with ", blocks.size(), " block(s)."));
  }
  return blocks[index];
}

template <class LO, class GO, class Node>
void MeshState<LO, GO, Node>::requireFit(std::initializer_list<int> nodes,
                                         std::initializer_list<int> unknownsPerNode) const {
  if (nodes.size() != blocks.size()) {
    throw Error(text("The mesh has ", blocks.size(), " element block(s), but ", nodes.size(),
                     " functor(s) were given. Give one for each block, in order."));
  }
  for (std::size_t b = 0; b < blocks.size(); ++b) {
    if (nodes.begin()[b] == blocks[b].size && unknownsPerNode.begin()[b] == unknowns) continue;
    throw Error(text("Element block ", b, " needs a functor for <", blocks[b].size, ", ", unknowns,
                     "> (nodes, unknowns at a node), but was given one for <", nodes.begin()[b], ", ",
                     unknownsPerNode.begin()[b], ">."));
  }
}

// The other members are instantiated where they are defined.
#define HEDRA_INSTANCE(LO, GO, N)                                                         \
  template MeshState<LO, GO, N>::MeshState(const RCP<const Comm>&, RCP<const Map>,        \
                                           const std::vector<ElementBlock<GO, N>>&, int); \
  template MeshBlock<N>& MeshState<LO, GO, N>::block(int);                                \
  template void MeshState<LO, GO, N>::requireFit(std::initializer_list<int>, std::initializer_list<int>) const;
HEDRA_INSTANTIATE_LGN
#undef HEDRA_INSTANCE

}  // namespace Hedra::Detail
