#include "detail/Hedra_Groups.hpp"

#include "detail/Hedra_Instantiate.hpp"
#include HEDRA_SORT_CRS_HEADER

namespace Hedra::Detail {

// One thread sorts a short group. Kokkos Kernels sizes its teams by the mean length, so it is given the long groups
// alone.
template <class T, class Node>
void GroupTools<T, Node>::sortEach(const Groups<T, Node>& groups) {
  constexpr std::size_t shortLength = isGpu<typename Node::execution_space> ? 32 : 128;
  const std::size_t* offsets = groups.offsets.data();
  T* items = groups.items.data();
  Kokkos::parallel_for(
      "Hedra::sort short groups", Range<Node>(0, groups.count()), KOKKOS_LAMBDA(std::int64_t g) {
        const std::size_t begin = offsets[g], end = offsets[g + 1];
        if (end - begin > shortLength) return;
        for (std::size_t next = begin + 1; next < end; ++next) {
          const T item = items[next];
          std::size_t k = next;
          for (; k > begin && item < items[k - 1]; --k) items[k] = items[k - 1];
          if (k != next) items[k] = item;
        }
      });

  const auto longOnes = select<std::int64_t, Node>(
      "Hedra::long groups", groups.count(),
      KOKKOS_LAMBDA(std::int64_t g) { return offsets[g + 1] - offsets[g] > shortLength; });
  const auto count = static_cast<std::int64_t>(longOnes.size());
  if (count == 0) return;
  const auto starts = uninitialised<std::size_t, Node>("Hedra::long group offsets", count + 1);
  Kokkos::parallel_for(
      "Hedra::measure long groups", Range<Node>(0, count),
      KOKKOS_LAMBDA(std::int64_t l) { starts(l) = offsets[longOnes(l) + 1] - offsets[longOnes(l)]; });
  const auto packed = uninitialised<T, Node>("Hedra::long group items", countsToOffsets<Node>(starts));
  for (const bool back : {false, true}) {
    constexpr int lanes = isGpu<typename Node::execution_space> ? 32 : 1;
    Kokkos::parallel_for(
        "Hedra::move long groups", Range<Node>(0, count * lanes), KOKKOS_LAMBDA(std::int64_t thread) {
          const std::int64_t l = thread / lanes;
          T *home = items + offsets[longOnes(l)], *away = packed.data() + starts(l);
          for (std::size_t k = thread % lanes; k < starts(l + 1) - starts(l); k += lanes) {
            (back ? home : away)[k] = (back ? away : home)[k];
          }
        });
    if (!back)
      HEDRA_SORT_CRS_GRAPH<typename Node::execution_space, decltype(Groups<T, Node>::offsets), DeviceArray<T, Node>>(
          starts, packed);
  }
}

template <class T, class Node>
Groups<T, Node> GroupTools<T, Node>::merged(const std::string& label, const Groups<T, Node>& groups) {
  const std::size_t* offsets = groups.offsets.data();
  const T* items = groups.items.data();
  const auto starts = uninitialised<std::size_t, Node>(label + " offsets", groups.offsets.size());
  Kokkos::parallel_for(
      "Hedra::count distinct", Range<Node>(0, groups.count()), KOKKOS_LAMBDA(std::int64_t g) {
        std::size_t count = 0;
        for (std::size_t k = offsets[g]; k < offsets[g + 1]; ++k) count += k == offsets[g] || items[k] != items[k - 1];
        starts(g) = count;
      });
  const std::size_t total = countsToOffsets<Node>(starts);
  if (total == groups.items.size()) return groups;
  const auto kept = uninitialised<T, Node>(label, total);
  Kokkos::parallel_for(
      "Hedra::keep distinct", Range<Node>(0, groups.count()), KOKKOS_LAMBDA(std::int64_t g) {
        std::size_t place = starts(g);
        for (std::size_t k = offsets[g]; k < offsets[g + 1]; ++k) {
          if (k == offsets[g] || items[k] != items[k - 1]) kept(place++) = items[k];
        }
      });
  return {starts, kept};
}

template <class Node>
std::vector<std::int64_t> distinct(const DeviceArray<const std::int64_t, Node>& numbers) {
  const auto length = static_cast<std::int64_t>(numbers.size());
  if (length == 0) return {};
  Kokkos::MinMaxScalar<std::int64_t> range{};
  Kokkos::parallel_reduce(
      "Hedra::range", Range<Node>(0, length),
      KOKKOS_LAMBDA(std::int64_t i, Kokkos::MinMaxScalar<std::int64_t> & seen) {
        if (numbers(i) < seen.min_val) seen.min_val = numbers(i);
        if (numbers(i) > seen.max_val) seen.max_val = numbers(i);
      },
      Kokkos::MinMax<std::int64_t>(range));
  // Unsigned distances from the least number cannot overflow.
  const auto least = static_cast<std::uint64_t>(range.min_val);
  const std::uint64_t buckets = length / 8 + 2,
                      width = (static_cast<std::uint64_t>(range.max_val) - least) / buckets + 1;
  const auto sorted = group<std::uint64_t, Node>("Hedra::distances", buckets, [&](GroupSink<std::uint64_t> sink) {
    Kokkos::parallel_for(
        "Hedra::bucket", Range<Node>(0, length), KOKKOS_LAMBDA(std::int64_t i) {
          const std::uint64_t distance = static_cast<std::uint64_t>(numbers(i)) - least;
          sink.put(static_cast<std::int64_t>(distance / width), distance);
        });
  });
  const auto distances = toHost(GroupTools<std::uint64_t, Node>::merged("Hedra::distances", sorted).items);
  std::vector<std::int64_t> result(distances.size());
  std::transform(distances.begin(), distances.end(), result.begin(),
                 [&](std::uint64_t distance) { return static_cast<std::int64_t>(least + distance); });
  return result;
}

#define HEDRA_INSTANCE(N)                       \
  template struct GroupTools<int, N>;           \
  template struct GroupTools<std::uint64_t, N>; \
  template std::vector<std::int64_t> distinct<N>(const DeviceArray<const std::int64_t, N>&);
HEDRA_INSTANTIATE_N
#undef HEDRA_INSTANCE

}  // namespace Hedra::Detail
