#pragma once
// A rank's part of a structured grid, and the points at which expressions are evaluated.
//
// A field's own values are contiguous, x fastest, so that they are a Tpetra vector. Its ghosts are in a second array:
// first all those beyond an x side, then the rest of those beyond a y side, then those beyond a z side.

#include "Hedra_Types.hpp"
#include "detail/Hedra_Teams.hpp"

namespace Hedra::Detail {

// Where a point sits: at a cell's centre, or on its low face along axis 0, 1 or 2.
inline constexpr int atCell = -1;

struct Triple {
  int of[3];

  KOKKOS_FORCEINLINE_FUNCTION constexpr int& operator[](int axis) { return of[axis]; }
  KOKKOS_FORCEINLINE_FUNCTION constexpr int operator[](int axis) const { return of[axis]; }
  KOKKOS_FORCEINLINE_FUNCTION constexpr Triple operator+(Triple other) const {
    return {{of[0] + other[0], of[1] + other[1], of[2] + other[2]}};
  }
  KOKKOS_FORCEINLINE_FUNCTION static constexpr Triple along(int axis, int distance) {
    return {{axis == 0 ? distance : 0, axis == 1 ? distance : 0, axis == 2 ? distance : 0}};
  }
};

// index = base + i + j * strideY + k * strideZ
struct Region {
  int base, strideY, strideZ;
};

// The cells, or the faces of one direction. A face field holds its directions one after the other.
struct Layout {
  Triple extent;
  Region owned, beyond[3];  // in the latter, a position past the extent counts as if the extent were zero
};

struct Geometry {
  Layout layouts[4];
  Triple first, global, periodic;
  double lower[3], spacing[3], inverseSpacing[3];

  KOKKOS_FORCEINLINE_FUNCTION const Layout& layout(int face) const { return layouts[face + 1]; }
};

struct Address {
  bool ghost;
  int index;
};

// `condition ? yes : no`, in a form that a CPU's compiler moves out of a loop, where it would branch on that.
template <class T>
KOKKOS_FORCEINLINE_FUNCTION T either(bool condition, T yes, T no) {
  return HEDRA_ON_GPU ? (condition ? yes : no) : no ^ ((yes ^ no) & -static_cast<T>(condition));
}

// Only along the axes in the mask `outside` may the position lie beyond the owned points.
KOKKOS_FORCEINLINE_FUNCTION Address addressOf(const Layout& layout, Triple at, int outside) {
  Region region = layout.owned;
  bool ghost = false;
  HEDRA_UNROLL
  for (int axis = 0; axis < 3; ++axis) {
    if ((outside >> axis & 1) == 0) continue;
    const bool high = !ghost & (at[axis] >= layout.extent[axis]), beyond = high | (!ghost & (at[axis] < 0));
    const Region& other = layout.beyond[axis];
    region = {either(beyond, other.base, region.base), either(beyond, other.strideY, region.strideY),
              either(beyond, other.strideZ, region.strideZ)};
    at[axis] -= either(high, layout.extent[axis], 0);
    ghost |= beyond;
  }
  return {ghost, region.base + at[0] + at[1] * region.strideY + at[2] * region.strideZ};
}

template <class Scalar>
struct GridValues {
  const Scalar *owned, *ghosts;

  KOKKOS_FORCEINLINE_FUNCTION Scalar operator()(Address at) const {
    if (HEDRA_ON_GPU) return (at.ghost ? ghosts : owned)[at.index];
    const auto array =
        either(at.ghost, reinterpret_cast<std::uintptr_t>(ghosts), reinterpret_cast<std::uintptr_t>(owned));
    return reinterpret_cast<const Scalar*>(array)[at.index];  // NOLINT(performance-no-int-to-ptr)
  }
};

// A point of a statement that needs no positions.
struct FlatPoint {
  int index;

  KOKKOS_FORCEINLINE_FUNCTION int linear() const { return index; }
};

// The same, where some view is not dense.
struct IndexedPoint {
  int index;
  Triple at;

  KOKKOS_FORCEINLINE_FUNCTION int linear() const { return index; }
};

struct NoProbe {};

// A point of a grid. `Checked` is the mask of axes along which its stencil may reach ghosts. The probe stands for the
// unknown of a stencil operator. `moved` and `neighbour` fold to constants when an expression is inlined.
template <int Dim, int Face, int Checked, class Probe = NoProbe>
struct GridPoint {
  static constexpr int dim = Dim, face = Face;
  const Geometry* geometry;
  Triple at;
  Probe probe = {};
  int moved = 0;
  Triple neighbour = {};

  KOKKOS_FORCEINLINE_FUNCTION Address address() const { return addressOf(geometry->layout(Face), at, Checked & moved); }
  KOKKOS_FORCEINLINE_FUNCTION int linear() const { return addressOf(geometry->layout(Face), at, 0).index; }

  template <int To = Face>
  KOKKOS_FORCEINLINE_FUNCTION GridPoint<Dim, To, Checked, Probe> step(Triple by) const {
    // The last face along an axis has no cell of the same number.
    const int axes = (by[0] != 0 ? 1 : 0) | (by[1] != 0 ? 2 : 0) | (by[2] != 0 ? 4 : 0) |
                     (To != Face && Face != atCell ? 1 << larger(Face, 0) : 0);
    return {geometry, at + by, probe, moved | axes, neighbour};
  }

  template <class Other>
  KOKKOS_FORCEINLINE_FUNCTION GridPoint<Dim, Face, Checked, Other> with(const Other& other) const {
    return {geometry, at, other};
  }
};

// How far an expression reads from its point, and how many reads it makes.
struct Reach {
  Triple below{}, above{};
  int ghosts = 0, reads = 0;

  constexpr void operator()(Triple offset, int face, int targetFace, bool /*unknown*/) {
    for (int axis = 0; axis < 3; ++axis) {
      below[axis] = larger(below[axis], -offset[axis]);
      above[axis] = larger(above[axis], offset[axis]);
      ghosts = larger(ghosts, larger(-offset[axis], offset[axis] + (axis == targetFace && face != targetFace ? 1 : 0)));
    }
    ++reads;
  }
};

}  // namespace Hedra::Detail
