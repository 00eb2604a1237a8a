#pragma once
// Sorting items into groups by key, on the device. Graphs, their transposes and all assembly plans are made this way.

#include "detail/Hedra_Arrays.hpp"

namespace Hedra::Detail {

// Group g is items[offsets[g]], ..., items[offsets[g + 1] - 1].
template <class T, class Node>
struct Groups {
  DeviceArray<std::size_t, Node> offsets;
  DeviceArray<T, Node> items;

  std::int64_t count() const { return static_cast<std::int64_t>(offsets.size()) - 1; }
};

template <class T, class Node>
struct GroupTools {
  static void sortEach(const Groups<T, Node>& groups);

  // Sorted groups without their repeats.
  static Groups<T, Node> merged(const std::string& label, const Groups<T, Node>& groups);
};

template <class T>
struct GroupSink {
  std::size_t* cursors;
  T* items;

  // Room for `count` items in a group; null in the round that only counts.
  KOKKOS_FUNCTION T* take(std::int64_t group, std::size_t count) const {
    const std::size_t place = Kokkos::atomic_fetch_add(cursors + group, count);
    return items != nullptr ? items + place : nullptr;
  }
  KOKKOS_FUNCTION void put(std::int64_t group, T item) const {
    if (T* place = take(group, 1)) *place = item;
  }
};

// Calls emit(sink) twice; both times it must launch kernels that give the sink the same items. Each group is then
// sorted, so the result does not depend on the order in which threads arrived.
template <class T, class Node, class Emit>
Groups<T, Node> group(const std::string& label, std::int64_t count, const Emit& emit) {
  Groups<T, Node> groups{DeviceArray<std::size_t, Node>(label + " offsets", count + 1), {}};
  emit(GroupSink<T>{groups.offsets.data(), nullptr});
  groups.items = uninitialised<T, Node>(label, countsToOffsets<Node>(groups.offsets));
  if (groups.items.size() == 0) return groups;
  {
    const auto cursors = uninitialised<std::size_t, Node>("Hedra::cursors", count + 1);
    Kokkos::deep_copy(cursors, groups.offsets);
    emit(GroupSink<T>{cursors.data(), groups.items.data()});
  }
  GroupTools<T, Node>::sortEach(groups);
  return groups;
}

// The distinct numbers of an array, ascending.
template <class Node>
std::vector<std::int64_t> distinct(const DeviceArray<const std::int64_t, Node>& numbers);

// The distinct values of number(0), ..., number(length - 1) that pass a test, ascending, on the host.
template <class GO, class Node, class Number, class Test>
std::vector<GO> distinctWhere(std::int64_t length, const Number& number, const Test& test) {
  const auto chosen = select<std::int64_t, Node>("Hedra::chosen indices", length, test);
  Kokkos::parallel_for(
      "Hedra::pick", Range<Node>(0, chosen.size()), KOKKOS_LAMBDA(std::int64_t i) { chosen(i) = number(chosen(i)); });
  const std::vector<std::int64_t> numbers = distinct<Node>(chosen);
  return {numbers.begin(), numbers.end()};
}

}  // namespace Hedra::Detail
