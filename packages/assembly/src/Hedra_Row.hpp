#pragma once
/// \file
/// What a row functor is given.

#include "Hedra_Types.hpp"
#include "detail/Hedra_Tiles.hpp"

namespace Hedra {
namespace Detail {

// Global indices of rows and columns, on the device.
template <class LO, class GO, class Node>
struct Numbering {
  typename Tpetra::Map<LO, GO, Node>::local_map_type rows, columns;
  bool rowIsColumn;  // local row i and local column i have the same global index
  Origin origin;

  KOKKOS_FORCEINLINE_FUNCTION int diagonalColumn(int row) const {
    return rowIsColumn ? row : columns.getLocalElement(rows.getGlobalElement(row));
  }
};

// Of an index that is in range. Saying so takes the map's own checks out of a CPU's loops.
template <class LocalMap>
KOKKOS_FORCEINLINE_FUNCTION auto globalOf(const LocalMap& map, int index) {
#if !HEDRA_ON_GPU
  if (index < map.getMinLocalIndex() || index > map.getMaxLocalIndex()) __builtin_unreachable();
#endif
  return map.getGlobalElement(index);
}

}  // namespace Detail

/// One row of a matrix, inside a kernel. Take it by value. Its entries are in the graph's order, which is that of their
/// local columns unless Tpetra was given unsorted arrays.
template <class Scalar = DefaultScalar, class LO = DefaultLocalOrdinal, class GO = DefaultGlobalOrdinal,
          class Node = DefaultNode>
class Row {
 public:
  /// Hedra's kernels make rows.
  KOKKOS_FORCEINLINE_FUNCTION Row(int index, Scalar* values, const Detail::TileRow& place,
                                  const Detail::Numbering<LO, GO, Node>& numbering)
      : index_(index), values_(values), place_(place), numbering_(&numbering) {}

  /// The row's position on this rank.
  KOKKOS_FORCEINLINE_FUNCTION LocalRow index() const { return LocalRow(index_, numbering_->origin); }

  /// The number of its entries.
  KOKKOS_FORCEINLINE_FUNCTION int size() const { return place_.length; }

  /// The value of entry k.
  KOKKOS_FORCEINLINE_FUNCTION Scalar& operator[](int k) const { return values_[k]; }

  /// The column of entry k on this rank.
  KOKKOS_FORCEINLINE_FUNCTION LocalColumn column(int k) const {
    return LocalColumn(place_.base + place_.columns[k], numbering_->origin);
  }

  /// Whether entry k is on the diagonal.
  KOKKOS_FORCEINLINE_FUNCTION bool isDiagonal(int k) const {
    return column(k).value == numbering_->diagonalColumn(index_);
  }

  /// The row's index in the row map.
  KOKKOS_FORCEINLINE_FUNCTION GO globalIndex() const { return Detail::globalOf(numbering_->rows, index_); }

  /// The index of entry k's column in the domain map.
  KOKKOS_FORCEINLINE_FUNCTION GO globalColumn(int k) const {
    return Detail::globalOf(numbering_->columns, column(k).value);
  }

 private:
  int index_;
  Scalar* values_;
  Detail::TileRow place_;
  const Detail::Numbering<LO, GO, Node>* numbering_;
};

}  // namespace Hedra
