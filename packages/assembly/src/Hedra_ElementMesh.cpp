#include "Hedra_ElementMesh.hpp"

#include "detail/Hedra_Instantiate.hpp"

namespace Hedra {

template <class LO, class GO, class Node>
void ElementMesh<LO, GO, Node>::build(const RCP<const Comm>& comm, const RCP<const map_type>& nodeMap,
                                      const std::vector<block_type>& blocks, int unknowns) {
  state_ = Detail::setUp("Hedra::ElementMesh", *Detail::nonNull(comm, "a communicator"),
                         [&] { return std::make_shared<State>(comm, nodeMap, blocks, unknowns); });
}

template <class LO, class GO, class Node>
std::size_t ElementMesh<LO, GO, Node>::planBytes() const {
  std::size_t bytes = Detail::bytesOf(state_->sharedRowOf);
  for (const auto& block : state_->blocks) {
    bytes += Detail::bytesOf(block.corners.offsets, block.corners.items, block.colours.order);
    for (const auto& slots : block.slots) bytes += Detail::bytesOf(slots.low, slots.high);
  }
  return bytes;
}

#define HEDRA_INSTANCE(LO, GO, N) template class ElementMesh<LO, GO, N>;
HEDRA_INSTANTIATE_LGN
#undef HEDRA_INSTANCE

}  // namespace Hedra
