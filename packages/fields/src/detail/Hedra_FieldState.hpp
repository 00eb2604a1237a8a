#pragma once
// What all copies of a grid field share: its values, its boundary conditions and its ghosts.

#include "Hedra_Grid.hpp"

namespace Hedra::Detail {

// Beyond a physical side, a ghost is sign * (its mirror image) + term. Several sides apply from the last axis inwards.
struct Mirrors {
  Triple first, global, periodic;
  int dirichlet;  // a bit for each side, whose sign is then -1

  KOKKOS_FORCEINLINE_FUNCTION int sideBeyond(Triple at, int axis) const {
    const int position = first[axis] + at[axis];
    return periodic[axis] != 0 ? -1 : position < 0 ? 2 * axis : position >= global[axis] ? 2 * axis + 1 : -1;
  }

  // terms, which may be null, has three numbers for each ghost.
  template <class Scalar>
  KOKKOS_FORCEINLINE_FUNCTION Scalar apply(Triple at, Scalar image, const Scalar* terms) const {
    for (int axis = 2; axis >= 0; --axis) {
      const int side = sideBeyond(at, axis);
      if (side >= 0) image = ((dirichlet >> side & 1) != 0 ? -image : image) + (terms != nullptr ? terms[axis] : 0);
    }
    return image;
  }
};

// Sets the terms of the ghosts beyond some sides: 2 g for a Dirichlet side, and distance * g for a Neumann one.
template <int Dim, class Scalar, class Function>
struct SetBoundaryTerms {
  Geometry grid;
  Mirrors mirrors;
  Side sides;
  const Triple* positions;
  Scalar* terms;
  Function g;

  KOKKOS_FUNCTION void operator()(int ghost) const {
    const Triple at = positions[ghost];
    Kokkos::Array<double, Dim> cell{};  // the position, in cells
    for (int axis = 0; axis < Dim; ++axis) {
      const int position = grid.first[axis] + at[axis];
      cell[axis] = (grid.periodic[axis] != 0 ? (position + grid.global[axis]) % grid.global[axis] : position) + 0.5;
    }
    for (int axis = 0; axis < Dim; ++axis) {
      const int side = mirrors.sideBeyond(at, axis);
      if (side < 0) continue;
      const double wall = side % 2 == 0 ? 0 : grid.global[axis];
      if (includes(sides, axis, side % 2 != 0)) {
        Kokkos::Array<double, Dim> x{};
        for (int a = 0; a < Dim; ++a) x[a] = grid.lower[a] + (a == axis ? wall : cell[a]) * grid.spacing[a];
        const double factor =
            (mirrors.dirichlet >> side & 1) != 0 ? 2 : 2 * Math::fabs(cell[axis] - wall) * grid.spacing[axis];
        terms[3 * ghost + axis] = static_cast<Scalar>(factor * valueAt(x));
      }
      cell[axis] = 2 * wall - cell[axis];
    }
  }

  KOKKOS_FUNCTION double valueAt([[maybe_unused]] const Kokkos::Array<double, Dim>& x) const {
    if constexpr (std::is_arithmetic_v<Function>)
      return g;
    else if constexpr (Dim == 1)
      return g(x[0]);
    else if constexpr (Dim == 2)
      return g(x[0], x[1]);
    else
      return g(x[0], x[1], x[2]);
  }
};

template <class Scalar, class LO, class GO, class Node>
class FieldState {
 public:
  using Exec = typename Node::execution_space;
  using Vector = Tpetra::Vector<Scalar, LO, GO, Node>;

  // Collective. Zeros, unless a vector is given to wrap.
  FieldState(std::string label, std::shared_ptr<GridState<LO, GO, Node>> owner, bool onFaces, const Vector* wrapped);

  Mirrors mirrors() const { return {grid->geometry.first, grid->geometry.global, grid->geometry.periodic, dirichlet_}; }
  const GhostPlan<GO, Node>& ghostPlan() const { return grid->ghostPlan(faces); }

  // Records the kind of some sides, and returns the terms for the caller to set.
  Scalar* changeBoundary(Side sides, bool dirichlet);
  const Scalar* terms() const { return terms_.size() > 0 ? terms_.data() : nullptr; }

  // Collective. Ghosts that are valid for work on exec. They are kept on the default instance.
  const Scalar* ghosts(const Exec& exec);
  void valuesChanged() { ghostsValid_ = false; }

  // Collective. Ghosts of any vector under this field's boundary conditions, or under their homogeneous form.
  void fillGhosts(const Exec& exec, Halo<Scalar, Node>& halo, const Scalar* owned, bool homogeneous) const;

  const std::string name;
  const std::shared_ptr<GridState<LO, GO, Node>> grid;
  const bool faces;
  Vector values;
  bool exposed;  // whether the values can change unseen

 private:
  std::optional<Halo<Scalar, Node>> halo_;
  DeviceArray<Scalar, Node> terms_;
  int dirichlet_ = 0;
  bool ghostsValid_ = false;
};

}  // namespace Hedra::Detail
