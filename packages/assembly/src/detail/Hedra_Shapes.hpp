#pragma once
// Finds the rows that have the same column offsets as many others.

#include "detail/Hedra_Tiles.hpp"

namespace Hedra::Detail {

inline constexpr std::uint16_t noShape = 0xFFFF;

struct LocalCsr {
  const std::size_t* offsets;
  const int* columns;
  int rows;

  KOKKOS_FUNCTION int length(int r) const { return static_cast<int>(offsets[r + 1] - offsets[r]); }

  KOKKOS_FUNCTION std::uint64_t shapeHash(int r) const {
    std::uint64_t hash = length(r);
    for (std::size_t k = offsets[r]; k < offsets[r + 1]; ++k) {
      hash = (hash ^ (hash >> 29U) ^ static_cast<std::uint32_t>(columns[k] - r)) * 0x9E3779B97F4A7C15ULL;
    }
    return hash >> 24U;
  }

  KOKKOS_FUNCTION bool sameShape(int r, int s) const {
    bool same = length(r) == length(s);
    for (int k = 0; same && k < length(r); ++k) same = columns[offsets[r] + k] - r == columns[offsets[s] + k] - s;
    return same;
  }
};

// Which rows get a shape depends on the graph alone and not on the order of threads, as it decides how their sums
// round. All rows do if the shapes are few.
struct ShapeSearch {
  LocalCsr graph;
  std::int64_t slots;
  // A hash table whose keys are rows, counted from 1, that stand for their shape. Its values count the shape's uses,
  // and later give its place in the table of shapes.
  int *example, *uses;
  unsigned* slotOf;
  int *allUnits, *keptUnits;  // in the table; the first stops counting when they are more than a few

  static std::int64_t slotsFor(int rows) { return rows + rows / 2 + std::int64_t{1}; }
  static std::size_t roomFor(int rows) { return 2 + 2 * slotsFor(rows) + rows; }

  // The room must be zeroed.
  ShapeSearch(LocalCsr csr, int* room)
      : graph(csr),
        slots(slotsFor(csr.rows)),
        example(room + 2),
        uses(example + slots),
        slotOf(reinterpret_cast<unsigned*>(uses + slots)),
        allUnits(room),
        keptUnits(room + 1) {}

  KOKKOS_FUNCTION int units(int r) const { return graph.length(r) / shapeStride + 1; }
  KOKKOS_FUNCTION bool isExample(int r) const { return slotOf[r] < slots && example[slotOf[r]] == r + 1; }

  KOKKOS_FUNCTION std::int64_t insert(int r, int few) const {
    for (auto slot = static_cast<std::int64_t>(graph.shapeHash(r) % slots);; slot = (slot + 1) % slots) {
      int seen = example[slot];
      if (seen == 0) seen = Kokkos::atomic_compare_exchange(example + slot, 0, r + 1);
      if (seen == 0 && Kokkos::volatile_load(allUnits) <= few) Kokkos::atomic_fetch_add(allUnits, units(r));
      if (seen == 0 || graph.sameShape(r, seen - 1)) return slot;
    }
  }
};

// Returns the length of the table of shapes. It is zero if no shape is common or the common ones are too many.
template <class Node>
std::size_t findShapes(const ShapeSearch search, std::size_t entries, int longestRow) {
  constexpr int common = 16;
  const int few = static_cast<int>(std::min<std::size_t>(entries / 512, 4096));
  const Range<Node> rows(0, search.graph.rows);
  Kokkos::parallel_for(
      "Hedra::find shapes", rows, KOKKOS_LAMBDA(int r) {
        const std::int64_t slot = search.graph.length(r) <= longestRow ? search.insert(r, few) : search.slots;
        if (slot < search.slots && Kokkos::volatile_load(search.uses + slot) < common)
          Kokkos::atomic_fetch_add(search.uses + slot, 1);
        search.slotOf[r] = static_cast<unsigned>(slot);
      });
  Kokkos::parallel_for(
      "Hedra::place shapes", rows, KOKKOS_LAMBDA(int r) {
        if (!search.isExample(r)) return;
        int& place = search.uses[search.slotOf[r]];
        place = place >= common || *search.allUnits <= few ? Kokkos::atomic_fetch_add(search.keptUnits, search.units(r))
                                                           : noShape;
      });
  const std::size_t units = valueAt(DeviceArray<const int, Node>(search.keptUnits, 1), 0);
  return units < noShape ? units * shapeStride : 0;
}

// Gives each row its place in the table, in units of shapeStride, or noShape.
template <class Node>
void writeShapes(const ShapeSearch search, std::uint16_t* ofRow, int* table) {
  Kokkos::parallel_for(
      "Hedra::write shapes", Range<Node>(0, search.graph.rows), KOKKOS_LAMBDA(int r) {
        const LocalCsr& graph = search.graph;
        const int place = search.slotOf[r] < search.slots ? search.uses[search.slotOf[r]] : noShape;
        ofRow[r] = static_cast<std::uint16_t>(place);
        if (place == noShape || !search.isExample(r)) return;
        for (int k = 0; k < search.units(r) * shapeStride; ++k)
          table[place * shapeStride + k] = k < graph.length(r) ? graph.columns[graph.offsets[r] + k] - r : 0;
      });
}

}  // namespace Hedra::Detail
