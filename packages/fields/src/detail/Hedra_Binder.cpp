#include "detail/Hedra_Binder.hpp"

#include <cstring>

namespace Hedra::Detail {
namespace {

std::int64_t spanOf(const Footprint& memory) {
  std::int64_t bytes = memory.itemBytes;
  for (int axis = 0; axis < 3; ++axis) bytes += (memory.extents[axis] - 1) * memory.strides[axis];
  return bytes;
}

// Whether two items of a footprint can lie this many bytes apart, by steps along the axes that are not in `used`.
bool spans(const Footprint& memory, std::int64_t distance, int used = 0) {
  int widest = -1;
  for (int axis = 0; axis < 3; ++axis) {
    if ((used >> axis & 1) != 0 || memory.extents[axis] == 1 || memory.strides[axis] == 0) continue;
    if (widest < 0 || memory.strides[axis] > memory.strides[widest]) widest = axis;
  }
  if (widest < 0) return std::abs(distance) < memory.itemBytes;
  const std::int64_t stride = memory.strides[widest], steps = std::abs(distance) / stride;
  for (const std::int64_t taken : {steps, steps + 1}) {
    if (taken < memory.extents[widest] && spans(memory, std::abs(distance) - taken * stride, used | 1 << widest))
      return true;
  }
  return false;
}

enum class Overlap { None, Same, Other };

Overlap overlapOf(const Footprint& a, const Footprint& b) {
  if (a.points() == 0 || b.points() == 0 || a.data >= b.data + spanOf(b) || b.data >= a.data + spanOf(a))
    return Overlap::None;
  if (a.strides != b.strides || a.extents != b.extents || a.itemBytes != b.itemBytes) return Overlap::Other;
  if (a.data == b.data) return Overlap::Same;
  return spans(a, a.data - b.data) ? Overlap::Other : Overlap::None;
}

std::string describe(const std::array<std::int64_t, 3>& extents, int rank) {
  return text(extents[0], rank > 1 ? text(" x ", extents[1]) : "", rank > 2 ? text(" x ", extents[2]) : "");
}

}  // namespace

bool Footprint::isDense(bool lastIndexFastest) const {
  std::int64_t expected = itemBytes;
  for (int n = 0; n < rank; ++n) {
    const int axis = lastIndexFastest ? rank - 1 - n : n;
    if (extents[axis] > 1 && strides[axis] != expected) return false;
    expected *= extents[axis];
  }
  return true;
}

void Binder::takePoints(std::int64_t points) {
  if (points > INT_MAX) throw Error(text("A statement covers fewer than 2^31 points on a rank, not ", points, "."));
  if (points_ >= 0 && points != points_) {
    throw Error(text("The fields of a statement must be of one size, but on this rank one has ", points_,
                     " points and another ", points, "."));
  }
  points_ = points;
}

void Binder::takeShape(const Footprint& memory) {
  takePoints(memory.points());
  anyFlat_ = anyFlat_ || memory.rank == 1;
  if (memory.rank > 1 && shape_.rank == 0) {
    shape_ = memory;
    lastIndexFastest_ = memory.strides[memory.rank - 1] < memory.strides[0];
  }
  if (memory.rank > 1 && (memory.rank != shape_.rank || memory.extents != shape_.extents)) {
    throw Error(text("The views of a statement must be of one shape, but one is ",
                     describe(shape_.extents, shape_.rank), " and another ", describe(memory.extents, memory.rank),
                     "."));
  }
  allDense_ = allDense_ && memory.isDense(lastIndexFastest_);
}

void Binder::writes(const Footprint& memory) {
  takeShape(memory);
  for (int t = 0; t < targetCount_; ++t) {
    if (overlapOf(memory, targets_[t]) != Overlap::None)
      throw Error("Two assignments of one statement write the same memory. Use two statements.");
  }
  targets_[targetCount_++] = memory;
}

void Binder::reads(const Footprint& memory, Depth depth) {
  // Under a stencil, the types have made sure that it is a field of the statement's grid.
  if (depth == Depth::AtPoint) takeShape(memory);
  for (int t = 0; t < targetCount_; ++t) {
    const Overlap overlap = overlapOf(memory, targets_[t]);
    if (overlap == Overlap::None || (overlap == Overlap::Same && depth == Depth::AtPoint)) continue;
    throw Error(text(
        "A statement reads its own target ",
        depth == Depth::AtPoint ? "through an overlapping view" : "through a stencil",
        ", so its result would depend on the order of the points. Assign to a second field, and then swap or copy."));
  }
}

void Binder::takeGeometry(const Geometry& geometry, int ghosts) {
  if (geometry_ != nullptr && geometry_ != &geometry)
    throw Error("The fields of a statement must be on one Grid, or on copies of it.");
  geometry_ = &geometry;
  ghosts_ = ghosts;
}

void Binder::usesComm(const Comm* comm) {
  if (comm_ != nullptr || comm == nullptr) return;
  if (collective_) privateComm(*comm);
  comm_ = comm;
}

void Binder::finish(int ghostsNeeded, int faceDirections) {
  if (geometry_ != nullptr) {
    const Layout& last = geometry_->layout(faceDirections - 1);
    takePoints(last.owned.base + std::int64_t{last.extent[0]} * last.extent[1] * last.extent[2]);
    if (map_ != nullptr) requireGridMap_(*map_, faceDirections > 0);
  }
  if (geometry_ == nullptr && faceDirections > 0)
    throw Error("Values on faces need a field or a coordinate of a grid in their statement.");
  if (ghostsNeeded > ghosts_) {
    throw Error(text("A statement's stencils reach ", ghostsNeeded, " points away, but its grid has ", ghosts_,
                     " ghost layer(s). Give the Grid more."));
  }
  if (shape_.rank == 0) return;
  if (geometry_ == nullptr && anyFlat_)
    throw Error("A statement mixes a view with several indices and a vector. Only a grid can say how they match.");
  if (geometry_ == nullptr) return;
  const Triple cells = geometry_->layout(atCell).extent;
  const std::array<std::int64_t, 3> extents{cells[0], cells[1], cells[2]};
  if (extents != shape_.extents) {
    throw Error(text("A view in a statement is ", describe(shape_.extents, shape_.rank), ", but this rank's cells are ",
                     describe(extents, 3), "."));
  }
}

const Comm* Binder::reductionComm() const {
  int ranks = 1;
  if (comm_ == nullptr) MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  if (ranks > 1) {
    throw Error(
        "A reduction over Kokkos views alone does not know its ranks. Wrap one view as field(view, comm), with a "
        "serial communicator if the reduction is local.");
  }
  return replicated_ ? nullptr : comm_;
}

}  // namespace Hedra::Detail
