#include "detail/Hedra_GridState.hpp"

#include <map>

#include "detail/Hedra_Instantiate.hpp"

namespace Hedra::Detail {
namespace {

double volumeOf(Triple extent) { return static_cast<double>(extent[0]) * extent[1] * extent[2]; }

void checkShape(const GridShape& shape) {
  for (int axis = 0; axis < shape.dim; ++axis) {
    if (shape.cells[axis] < 1)
      throw Error(
          text("A grid needs at least one cell along each axis, but axis ", axis, " has ", shape.cells[axis], "."));
    if (!(shape.upper[axis] > shape.lower[axis]) || !std::isfinite(shape.upper[axis] - shape.lower[axis])) {
      throw Error(text("A grid's upper corner must lie above its lower one, but axis ", axis, " runs from ",
                       shape.lower[axis], " to ", shape.upper[axis], "."));
    }
    if (shape.ghosts < 0 || shape.ghosts > shape.cells[axis]) {
      throw Error(text("A grid with ", shape.cells[axis],
                       " cell(s) along an axis can have from 0 to as many ghost layers, not ", shape.ghosts, "."));
    }
  }
}

// The split with the least area between ranks; of equal ones, that which cuts the last axes, whose sides are
// contiguous.
Triple splitOver(int ranks, Triple cells) {
  Triple best{};
  double least = std::numeric_limits<double>::infinity();
  for (int x = 1; x <= std::min(ranks, cells[0]); ++x) {
    for (int y = 1; ranks % x == 0 && y <= std::min(ranks / x, cells[1]); ++y) {
      const int z = ranks / x / y;
      const double area = volumeOf(cells) * ((x - 1.0) / cells[0] + (y - 1.0) / cells[1] + (z - 1.0) / cells[2]);
      if (x * y * z != ranks || z > cells[2] || area >= least) continue;
      least = area;
      best = {{x, y, z}};
    }
  }
  if (best[0] == 0) {
    throw Error(text("A grid of ", cells[0], " x ", cells[1], " x ", cells[2], " cells cannot be cut into ", ranks,
                     " boxes. Use fewer ranks."));
  }
  return best;
}

int firstCell(int cells, int ranks, int part) { return static_cast<int>(std::int64_t{cells} * part / ranks); }

Geometry geometryOf(const GridShape& shape, Triple ranks, Triple part) {
  Geometry geometry{};
  Triple cells{}, g{};
  for (int axis = 0; axis < 3; ++axis) {
    geometry.first[axis] = firstCell(shape.cells[axis], ranks[axis], part[axis]);
    cells[axis] = firstCell(shape.cells[axis], ranks[axis], part[axis] + 1) - geometry.first[axis];
    geometry.lower[axis] = shape.lower[axis];
    geometry.spacing[axis] = (shape.upper[axis] - shape.lower[axis]) / shape.cells[axis];
    geometry.inverseSpacing[axis] = shape.cells[axis] / (shape.upper[axis] - shape.lower[axis]);
    g[axis] = axis < shape.dim ? shape.ghosts : 0;
  }
  geometry.global = shape.cells;
  geometry.periodic = shape.periodic;
  for (int face = atCell, owned = 0, ghosts = 0; face < shape.dim; ++face) {
    if (face == 0) owned = ghosts = 0;
    const bool closes = face != atCell && part[face] + 1 == ranks[face] && shape.periodic[face] == 0;
    Layout& layout = geometry.layouts[face + 1];
    const Triple n = layout.extent = cells + Triple::along(face, closes ? 1 : 0);
    layout.owned = {owned, n[0], n[0] * n[1]};
    owned += n[0] * n[1] * n[2];
    for (int axis = 0; axis < 3; ++axis) {
      Triple size{}, margin{};
      for (int a = 0; a < 3; ++a) {
        margin[a] = a < axis ? 0 : g[a];
        size[a] = (a == axis ? 0 : n[a]) + 2 * margin[a];
      }
      layout.beyond[axis] = {ghosts + margin[0] + size[0] * (margin[1] + size[1] * margin[2]), size[0],
                             size[0] * size[1]};
      ghosts += size[0] * size[1] * size[2];
    }
  }
  return geometry;
}

Triple partOf(int rank, Triple ranks) {
  return {{rank % ranks[0], rank / ranks[0] % ranks[1], rank / (ranks[0] * ranks[1])}};
}

// The global position of the owned point that a global position is a copy of.
int sourceAlong(int position, int cells, bool periodic, bool onFaces) {
  if (periodic) return (position + cells) % cells;
  if (position < 0) return onFaces ? -position : -1 - position;
  const int last = onFaces ? cells : cells - 1;
  return position <= last ? position : onFaces ? 2 * last - position : 2 * last + 1 - position;
}

template <class Visit>
void forEachGhost(Triple n, int dim, int ghosts, const Visit& visit) {
  const auto margin = [&](int axis) { return axis < dim ? ghosts : 0; };
  for (int k = -margin(2); k < n[2] + margin(2); ++k) {
    for (int j = -margin(1); j < n[1] + margin(1); ++j) {
      const bool inside = j >= 0 && j < n[1] && k >= 0 && k < n[2];
      for (int i = -ghosts; ghosts > 0 && i < n[0] + ghosts; i = inside && i == -1 ? n[0] : i + 1)
        visit(Triple{{i, j, k}});
    }
  }
}

}  // namespace

template <class LO, class GO, class Node>
GridState<LO, GO, Node>::GridState(RCP<const Comm> communicator, const GridShape& given)
    : comm(std::move(communicator)), shape(given) {
  checkShape(shape);
  ranks = splitOver(comm->getSize(), shape.cells);
  Triple largest{};
  for (int axis = 0; axis < 3; ++axis) largest[axis] = divideUp(shape.cells[axis], ranks[axis]);
  double points = shape.dim;
  for (int axis = 0; axis < shape.dim; ++axis) points *= largest[axis] + 2.0 * shape.ghosts + 1;
  if (points >= INT_MAX)
    throw Error(text("A rank holds fewer than 2^31 faces of a grid, with ghosts, but this one gives it ", points,
                     ". Use more ranks."));
  geometry = geometryOf(shape, ranks, partOf(comm->getRank(), ranks));
  map(false);
}

template <class LO, class GO, class Node>
auto GridState<LO, GO, Node>::map(bool faces) -> const RCP<const Map>& {
  RCP<const Map>& known = maps_[faces ? 1 : 0];
  if (known.is_null()) {
    const Layout& last = geometry.layout(faces ? shape.dim - 1 : atCell);
    known = Teuchos::rcp(new Map(Teuchos::OrdinalTraits<Tpetra::global_size_t>::invalid(),
                                 last.owned.base + static_cast<std::size_t>(volumeOf(last.extent)), 0, comm));
  }
  return known;
}

template <class LO, class GO, class Node>
const GhostPlan<GO, Node>& GridState<LO, GO, Node>::ghostPlan(bool faces) {
  auto& plan = plans_[faces ? 1 : 0];
  if (plan) return *plan;
  const GO mine = map(faces)->getMinGlobalIndex();
  std::vector<GO> firstIndices(comm->getSize()), sources;
  Teuchos::gatherAll(*comm, 1, &mine, comm->getSize(), firstIndices.data());
  std::map<int, Geometry> others;
  std::vector<Place> places;
  std::vector<Triple> positions;
  for (int face = faces ? 0 : atCell; face < (faces ? shape.dim : 0); ++face) {
    forEachGhost(geometry.layout(face).extent, shape.dim, shape.ghosts, [&](Triple at) {
      Triple source{}, part{};
      for (int axis = 0; axis < 3; ++axis) {
        const int cells = shape.cells[axis];
        source[axis] = sourceAlong(geometry.first[axis] + at[axis], cells, shape.periodic[axis] != 0, axis == face);
        part[axis] =
            static_cast<int>(((std::min(source[axis], cells - 1) + std::int64_t{1}) * ranks[axis] - 1) / cells);
      }
      const int rank = part[0] + ranks[0] * (part[1] + ranks[1] * part[2]);
      auto owner = others.find(rank);
      if (owner == others.end()) owner = others.emplace(rank, geometryOf(shape, ranks, part)).first;
      for (int axis = 0; axis < 3; ++axis) source[axis] -= owner->second.first[axis];
      const std::size_t ghost = addressOf(geometry.layout(face), at, 7).index;
      if (ghost >= places.size()) places.resize(ghost + 1), positions.resize(ghost + 1), sources.resize(ghost + 1);
      places[ghost] = {rank, addressOf(owner->second.layout(face), source, 0).index};
      positions[ghost] = at;
      sources[ghost] = firstIndices[rank] + places[ghost].position;
    });
  }
  return plan.emplace(GhostPlan<GO, Node>{std::make_shared<HaloPlan<Node>>(comm, places),
                                          toDevice<Node>("Hedra::ghost positions", positions),
                                          toDevice<Node>("Hedra::ghost sources", sources)});
}

#define HEDRA_INSTANCE(LO, GO, N) template class GridState<LO, GO, N>;
HEDRA_INSTANTIATE_LGN
#undef HEDRA_INSTANCE

}  // namespace Hedra::Detail
