#pragma once
// What all copies of a Grid share: this rank's box, the maps, and where each ghost comes from.

#include "detail/Hedra_Geometry.hpp"
#include "detail/Hedra_Halo.hpp"

namespace Hedra::Detail {

struct GridShape {
  int dim, ghosts;
  Triple cells, periodic;
  std::array<double, 3> lower, upper;
};

// The ghosts of the cells, or of the faces of all directions. Each is a copy of an owned point: of a neighbouring rank,
// of the far side of a periodic direction or, beyond a physical side, of its mirror image.
template <class GO, class Node>
struct GhostPlan {
  std::shared_ptr<const HaloPlan<Node>> halo;
  DeviceArray<Triple, Node> positions;
  DeviceArray<GO, Node> sources;  // global indices
};

template <class LO, class GO, class Node>
class GridState {
 public:
  using Map = Tpetra::Map<LO, GO, Node>;

  // Collective, as are map() and ghostPlan() when they are first called.
  GridState(RCP<const Comm> communicator, const GridShape& given);

  const RCP<const Map>& map(bool faces);
  const GhostPlan<GO, Node>& ghostPlan(bool faces);
  const Map* mapIfMade(bool faces) const { return maps_[faces ? 1 : 0].get(); }

  // Whether a cell's own faces are all owned, on every rank.
  bool ownsAllFaces() const {
    return comm->getSize() == 1 && shape.periodic[0] + shape.periodic[1] + shape.periodic[2] == 0;
  }

  const RCP<const Comm> comm;
  const GridShape shape;
  Triple ranks{};
  Geometry geometry{};

 private:
  std::array<RCP<const Map>, 2> maps_;
  std::array<std::optional<GhostPlan<GO, Node>>, 2> plans_;
};

}  // namespace Hedra::Detail
