#pragma once

#include "detail/Hedra_Arrays.hpp"
#include "detail/Hedra_Events.hpp"

namespace Hedra::Detail {

// The first local row in which a kernel found something wrong.
template <class Node>
class FirstBadRow {
 public:
  // For the kernel, which calls Kokkos::atomic_fetch_min on it.
  int* reset() const {
    Kokkos::deep_copy(typename Node::execution_space(), row_, INT_MAX);
    return row_.data();
  }

  // Collective. Throws on all ranks, with the global index between the two texts, if any found one.
  template <class Map>
  void raise(const Map& map, const std::string& before, const std::string& after) const {
    const int row = fetch(typename Node::execution_space(), row_.data());
    raiseTogether(*map.getComm(), row == INT_MAX ? "" : text(before, map.getGlobalElement(row), after));
  }

 private:
  DeviceArray<int, Node> row_{"Hedra::first bad row", 1};
};

}  // namespace Hedra::Detail
