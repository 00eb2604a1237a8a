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

template <class Node>
struct Shapes {
  DeviceArray<std::uint16_t, Node> ofRow;  // a place in the table, in units of shapeStride, or noShape
  DeviceArray<int, Node> table;
};

// Which rows get a shape depends on the graph alone and not on the order of threads, as it decides how their sums
// round. All rows do if the shapes are few. The result is empty if no shape is common or the common ones are too many.
template <class Node>
Shapes<Node> findShapes(LocalCsr graph, std::size_t entries, int longestRow) {
  constexpr int common = 16;
  const std::int64_t slots = graph.rows + graph.rows / 2 + std::int64_t{1};
  // A hash table whose keys are rows, counted from 1, that stand for their shape.
  const DeviceArray<int, Node> room("Hedra::shape search", 2 * slots + 1 + graph.rows);
  const DeviceArray<int, Node> example(room.data(), slots), uses(room.data() + slots, slots + 1);
  // Its spare place counts the units that all shapes would take, until they are more than a few.
  int* const allUnits = uses.data() + slots;
  const int few = static_cast<int>(std::min<std::size_t>(entries / 512, 4096));
  const DeviceArray<unsigned, Node> slotOf(reinterpret_cast<unsigned*>(allUnits + 1), graph.rows);
  Kokkos::parallel_for(
      "Hedra::find shapes", Range<Node>(0, graph.rows), KOKKOS_LAMBDA(int r) {
        std::int64_t slot = slots;
        if (graph.length(r) <= longestRow) {
          for (slot = static_cast<std::int64_t>(graph.shapeHash(r) % slots);; slot = (slot + 1) % slots) {
            int seen = example(slot);
            if (seen == 0) seen = Kokkos::atomic_compare_exchange(&example(slot), 0, r + 1);
            if (seen == 0 && Kokkos::volatile_load(allUnits) <= few)
              Kokkos::atomic_fetch_add(allUnits, graph.length(r) / shapeStride + 1);
            if (seen == 0 || graph.sameShape(r, seen - 1)) break;
          }
          if (Kokkos::volatile_load(&uses(slot)) < common) Kokkos::atomic_fetch_add(&uses(slot), 1);
        }
        slotOf(r) = static_cast<unsigned>(slot);
      });

  const DeviceArray<int, Node>& places = uses;
  Kokkos::parallel_for(
      "Hedra::size shapes", Range<Node>(0, slots), KOKKOS_LAMBDA(std::int64_t slot) {
        if (uses(slot) < common && *allUnits > few) example(slot) = 0;
        places(slot) = example(slot) == 0 ? 0 : graph.length(example(slot) - 1) / shapeStride + 1;
      });
  const int units = countsToOffsets<Node>(places);
  if (units == 0 || units >= noShape) return {};

  const DeviceArray<int, Node> table("Hedra::shape table", static_cast<std::size_t>(units) * shapeStride);
  const auto ofRow = uninitialised<std::uint16_t, Node>("Hedra::row shapes", graph.rows);
  Kokkos::parallel_for(
      "Hedra::write shapes", Range<Node>(0, graph.rows), KOKKOS_LAMBDA(int r) {
        const std::int64_t slot = slotOf(r);
        const bool shaped = slot < slots && example(slot) != 0;
        ofRow(r) = shaped ? static_cast<std::uint16_t>(places(slot)) : noShape;
        if (!shaped || example(slot) != r + 1) return;
        for (int k = 0; k < graph.length(r); ++k)
          table(places(slot) * shapeStride + k) = graph.columns[graph.offsets[r] + k] - r;
      });
  return {ofRow, table};
}

}  // namespace Hedra::Detail
