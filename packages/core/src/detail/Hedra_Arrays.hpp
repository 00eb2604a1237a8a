#pragma once
// Making, moving and scanning device arrays during set-up.

#include <array>
#include <memory>
#include <string>
#include <tuple>
#include <vector>

#include "Hedra_Types.hpp"
#include "detail/Hedra_Collective.hpp"
#include "detail/Hedra_Versions.hpp"

namespace Hedra::Detail {

template <class Node>
using Range = Kokkos::RangePolicy<typename Node::execution_space, Kokkos::IndexType<std::int64_t>>;

template <class T, class Node>
using PinnedArray =
    Kokkos::View<T*, std::conditional_t<isGpu<typename Node::execution_space>, PinnedSpace, Kokkos::HostSpace>>;

template <class T>
using HostSpan = Kokkos::View<T*, Kokkos::HostSpace, Kokkos::MemoryUnmanaged>;

template <class T, class Node>
DeviceArray<T, Node> uninitialised(const std::string& label, std::size_t length) {
  return DeviceArray<T, Node>(Kokkos::view_alloc(Kokkos::WithoutInitializing, label), length);
}

template <class Node>
using Storage = DeviceArray<std::uint64_t, Node>;

// Uninitialised arrays that live in `owner`. On a GPU, each allocation takes as long as several small kernels.
template <class Node, class... T>
std::tuple<DeviceArray<T, Node>...> carve(Storage<Node>& owner, const std::string& label,
                                          const std::array<std::size_t, sizeof...(T)>& lengths) {
  constexpr std::size_t alignment = 32, sizes[]{sizeof(T)...};
  std::array<std::size_t, sizeof...(T) + 1> words{};
  for (std::size_t n = 0; n < lengths.size(); ++n)
    words[n + 1] = words[n] + (lengths[n] * sizes[n] + alignment - 1) / alignment * alignment / sizeof(std::uint64_t);
  owner = uninitialised<std::uint64_t, Node>(label, words.back());
  std::tuple<DeviceArray<T, Node>...> arrays;
  std::size_t n = 0;
  const auto place = [&](auto& array) {
    array =
        std::decay_t<decltype(array)>(reinterpret_cast<decltype(array.data())>(owner.data() + words[n]), lengths[n]);
    ++n;
  };
  std::apply([&](auto&... each) { (place(each), ...); }, arrays);
  return arrays;
}

template <class Node, class T>
DeviceArray<T, Node> toDevice(const std::string& label, const std::vector<T>& host) {
  auto device = uninitialised<T, Node>(label, host.size());
  Kokkos::deep_copy(device, HostSpan<const T>(host.data(), host.size()));
  return device;
}

// The same one-dimensional array in the node's memory; it is copied only if it is elsewhere or strided.
template <class Node, class View>
DeviceArray<typename View::const_value_type, Node> onDevice(const View& view) {
  static_assert(View::rank == 1, "Hedra expects a one-dimensional Kokkos::View here.");
  using T = typename View::non_const_value_type;
  using Space = typename View::memory_space;
  if constexpr (std::is_same_v<typename View::array_layout, Kokkos::LayoutStride>) {
    const Kokkos::View<T*, Space> packed(Kokkos::view_alloc(Kokkos::WithoutInitializing, "Hedra::packed"), view.size());
    Kokkos::deep_copy(packed, view);
    return onDevice<Node>(packed);
  } else if constexpr (std::is_same_v<Space, typename Node::memory_space>) {
    return view;
  } else {
    auto copy = uninitialised<T, Node>("Hedra::input", view.size());
    Kokkos::deep_copy(copy, view);
    return copy;
  }
}

template <class Node, class T>
DeviceArray<const T, Node> onDevice(const std::vector<T>& host) {
  return toDevice<Node>("Hedra::input", host);
}

// The same array with another integer type.
template <class To, class Node, class From>
DeviceArray<const To, Node> converted(const DeviceArray<const From, Node>& from) {
  if constexpr (std::is_same_v<To, From>) {
    return from;
  } else {
    auto to = uninitialised<To, Node>("Hedra::converted input", from.size());
    Kokkos::deep_copy(typename Node::execution_space(), to, from);
    return to;
  }
}

template <class To, class Node, class Input>
DeviceArray<const To, Node> indicesOnDevice(const Input& input) {
  static_assert(std::is_integral_v<typename Input::value_type>, "Indices and offsets must be integers.");
  return converted<To, Node, std::remove_const_t<typename Input::value_type>>(onDevice<Node>(input));
}

template <class View>
std::vector<typename View::non_const_value_type> toHost(const View& device) {
  std::vector<typename View::non_const_value_type> host(device.size());
  Kokkos::deep_copy(HostSpan<typename View::non_const_value_type>(host.data(), host.size()), device);
  return host;
}

template <class View>
typename View::non_const_value_type valueAt(const View& device, std::size_t i) {
  typename View::non_const_value_type value{};
  Kokkos::deep_copy(value, Kokkos::subview(device, i));
  return value;
}

// Turns counts, with one spare place at the end, into offsets. Returns the total.
template <class Node, class Offset>
Offset countsToOffsets(const DeviceArray<Offset, Node>& counts) {
  const auto length = static_cast<std::int64_t>(counts.size());
  Kokkos::parallel_scan(
      "Hedra::offsets", Range<Node>(0, length), KOKKOS_LAMBDA(std::int64_t i, Offset & sum, bool last) {
        const Offset count = i + 1 < length ? counts(i) : 0;
        if (last) counts(i) = sum;
        sum += count;
      });
  return valueAt(counts, length - 1);
}

// The numbers in [0, length) that pass a test, ascending.
template <class Index, class Node, class Test>
DeviceArray<Index, Node> select(const std::string& label, std::int64_t length, const Test& test) {
  std::int64_t count = 0;
  Kokkos::parallel_reduce(
      "Hedra::count", Range<Node>(0, length),
      KOKKOS_LAMBDA(std::int64_t i, std::int64_t & sum) { sum += test(i) ? 1 : 0; }, count);
  const auto chosen = uninitialised<Index, Node>(label, count);
  if (count == 0) return chosen;
  Kokkos::parallel_scan(
      "Hedra::select", Range<Node>(0, length), KOKKOS_LAMBDA(std::int64_t i, std::int64_t & sum, bool last) {
        if (!test(i)) return;
        if (last) chosen(sum) = static_cast<Index>(i);
        ++sum;
      });
  return chosen;
}

// A one-to-one map that leaves no pattern of nearby numbers.
KOKKOS_INLINE_FUNCTION std::uint64_t scrambled(std::uint64_t number) {
  number = (number + 1) * 0x9E3779B97F4A7C15ULL;
  return (number ^ number >> 31U) * 0xBF58476D1CE4E5B9ULL;
}

// The first number in [0, length) that passes a test, or length.
template <class Node, class Test>
std::int64_t findFirst(std::int64_t length, const Test& test) {
  std::int64_t first = length;
  Kokkos::parallel_reduce(
      "Hedra::find", Range<Node>(0, length),
      KOKKOS_LAMBDA(std::int64_t i, std::int64_t & least) {
        if (i < least && test(i)) least = i;
      },
      Kokkos::Min<std::int64_t>(first));
  return std::min(first, length);
}

// The first position in [begin, end) whose value is not less than the key.
template <class T, class Index, class Key>
KOKKOS_FUNCTION Index lowerBound(const T* sorted, Index begin, Index end, Key key) {
  while (begin < end) {
    const Index middle = begin + (end - begin) / 2;
    if (sorted[middle] < key) {
      begin = middle + 1;
    } else {
      end = middle;
    }
  }
  return begin;
}

template <class... Views>
std::size_t bytesOf(const Views&... views) {
  return ((views.size() * sizeof(typename Views::value_type)) + ...);
}

// The process's one object of a type, made on first use and destroyed when Kokkos finalises.
template <class T>
const std::shared_ptr<T>& untilFinalize() {
  static std::shared_ptr<T> object;
  if (!object) {
    requireInitialised("A device scalar or reduction");
    object = std::make_shared<T>();
    Kokkos::push_finalize_hook([] { object.reset(); });
  }
  return object;
}

}  // namespace Hedra::Detail
