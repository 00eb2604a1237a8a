#pragma once
/// \file
/// Reading a vector at a rank's rows and columns.

#include "detail/Hedra_Halo.hpp"

namespace Hedra {

/// Reads a vector inside kernels, at this rank's rows and at its columns, including those of other ranks. It copies
/// only the latter. They are exchanged when it is made, and again before every fill and matrix-free apply on its graph
/// or mesh while it lives, so there it is never stale. For a kernel of your own, make it after the vector's last
/// change. It must not outlive the graph or mesh, and all ranks must hold the same ones. Reading it at an index of
/// another graph or mesh stops the program with a message.
template <class Scalar = DefaultScalar>
class Ghosted {
 public:
  /// Graphs, matrices and meshes make these.
  Ghosted(Detail::Operand<Scalar> operand, Detail::Origin origin, bool rowIsEntry,
          Kokkos::View<char, Kokkos::HostSpace> lease)
      : operand_(operand), origin_(origin), rowIsEntry_(rowIsEntry), lease_(std::move(lease)) {}

  /// The vector at a column.
  KOKKOS_FORCEINLINE_FUNCTION Scalar operator()(LocalColumn column) const {
    requireOwn(column.origin);
    return operand_(column.value);
  }

  /// The vector at a row. The row map must be the domain map.
  KOKKOS_FORCEINLINE_FUNCTION Scalar operator()(LocalRow row) const {
    requireOwn(row.origin);
    if (!rowIsEntry_)
      Kokkos::abort("Hedra: a ghosted vector was read at a row, but the row map is not the domain map.");
    return operand_.owned[row.value];
  }

 private:
  KOKKOS_FORCEINLINE_FUNCTION void requireOwn(Detail::Origin index) const {
    if (Detail::isForeign(index, origin_))
      Kokkos::abort(
          "Hedra: a ghosted vector was read at an index of another graph. Call ghosted() on the matrix or mesh that "
          "the index comes from.");
  }

  Detail::Operand<Scalar> operand_;
  Detail::Origin origin_;
  bool rowIsEntry_;
  Kokkos::View<char, Kokkos::HostSpace> lease_;  // its use count tells the maker that this reader is alive
};

}  // namespace Hedra
