#include "detail/Hedra_FieldState.hpp"

#include "Hedra_Ordering.hpp"
#include "detail/Hedra_Instantiate.hpp"

namespace Hedra::Detail {

template <class Scalar, class LO, class GO, class Node>
FieldState<Scalar, LO, GO, Node>::FieldState(std::string label, std::shared_ptr<GridState<LO, GO, Node>> owner,
                                             bool onFaces, const Vector* wrapped)
    : name(std::move(label)),
      grid(std::move(owner)),
      faces(onFaces),
      values(wrapped != nullptr ? *wrapped : workVector<Vector>(name, grid->map(faces))),
      exposed(wrapped != nullptr) {
  if (wrapped == nullptr) return;
  together(*grid->comm, [&] {
    requireMap(*wrapped->getMap(), *grid->map(faces), "A vector that a grid field wraps", "the grid's map");
  });
}

template <class Scalar, class LO, class GO, class Node>
Scalar* FieldState<Scalar, LO, GO, Node>::changeBoundary(Side sides, bool dirichlet) {
  const int axis = static_cast<int>(sides) / 2;
  if (sides != Side::All && (axis >= grid->shape.dim || grid->shape.periodic[axis] != 0)) {
    throw Error(text("The field \"", name, "\" was given a boundary condition along axis ", axis, ", but ",
                     axis >= grid->shape.dim ? "its grid has no such axis." : "that direction is periodic."));
  }
  const int bits = sides == Side::All ? 0x3F : 1 << static_cast<int>(sides);
  dirichlet_ = dirichlet ? dirichlet_ | bits : dirichlet_ & ~bits;
  const std::size_t length = 3 * ghostPlan().positions.size();
  if (terms_.size() < length) terms_ = DeviceArray<Scalar, Node>(name + " (boundary)", length);
  valuesChanged();
  return terms_.data();
}

template <class Scalar, class LO, class GO, class Node>
void FieldState<Scalar, LO, GO, Node>::fillGhosts(const Exec& exec, Halo<Scalar, Node>& halo, const Scalar* owned,
                                                  bool homogeneous) const {
  halo.start(exec, owned);
  const Arrivals<Scalar> images = halo.arrive();
  const Mirrors sides = mirrors();
  const Triple* positions = ghostPlan().positions.data();
  const Scalar* all = homogeneous ? nullptr : terms();
  Scalar* out = halo.ghosts();
  forEach<Node>(
      "Hedra::fill ghosts", exec, halo.plan().ghosts(),
      KOKKOS_LAMBDA(int g) { out[g] = sides.apply(positions[g], images(g), all != nullptr ? all + 3 * g : nullptr); });
}

template <class Scalar, class LO, class GO, class Node>
const Scalar* FieldState<Scalar, LO, GO, Node>::ghosts(const Exec& exec) {
  if (!halo_) halo_.emplace(ghostPlan().halo);
  if (!ghostsValid_ || exposed) {
    orderAfter(Exec(), exec);
    fillGhosts({}, *halo_, readable(values), false);
    ghostsValid_ = true;
  }
  orderAfter(exec, Exec());
  return halo_->ghosts();
}

#define HEDRA_INSTANCE(S, LO, GO, N) template class FieldState<S, LO, GO, N>;
HEDRA_INSTANTIATE_SLGN
#undef HEDRA_INSTANCE

}  // namespace Hedra::Detail
