#pragma once
/// \file
/// Reading a vector at a rank's rows and columns.

#include "detail/Hedra_Halo.hpp"

namespace Hedra {

/// Reads a vector inside kernels, at this rank's rows and at its columns, including those of other ranks. It copies
/// only the latter. They are exchanged when it is made, and again before every fill and matrix-free apply on its graph
/// or mesh while it lives, so there it is never stale. For a kernel of your own, make it after the vector's last
/// change. It must not outlive the graph or mesh, and all ranks must hold the same ones.
template <class Scalar = DefaultScalar>
class Ghosted {
 public:
  /// Graphs, matrices and meshes make these.
  Ghosted(Detail::Operand<Scalar> operand, bool rowIsEntry, Kokkos::View<char, Kokkos::HostSpace> lease)
      : operand_(operand), rowIsEntry_(rowIsEntry), lease_(std::move(lease)) {}

  /// The vector at a column.
  KOKKOS_FORCEINLINE_FUNCTION Scalar operator()(LocalColumn column) const { return operand_(column.value); }

  /// The vector at a row. The row map must be the domain map.
  KOKKOS_FORCEINLINE_FUNCTION Scalar operator()(LocalRow row) const {
    if (!rowIsEntry_)
      Kokkos::abort("Hedra: a ghosted vector was read at a row, but the row map is not the domain map.");
    return operand_.owned[row.value];
  }

 private:
  Detail::Operand<Scalar> operand_;
  bool rowIsEntry_;
  Kokkos::View<char, Kokkos::HostSpace> lease_;  // its use count tells the maker that this reader is alive
};

}  // namespace Hedra
