#include "detail/Hedra_CooPlan.hpp"

#include "detail/Hedra_GroupSums.hpp"
#include "detail/Hedra_Instantiate.hpp"
#include "detail/Hedra_VectorKernels.hpp"

namespace Hedra::Detail {
namespace {

template <class Scalar>
struct PermutePass : PassBase<Scalar, 0> {
  const int* sources;
  const Scalar* values;
  FillTargets<Scalar> targets;
  bool keep;

  KOKKOS_FUNCTION Scalar load(int k) const { return keep ? targets.entry(k) + values[sources[k]] : values[sources[k]]; }
  KOKKOS_FUNCTION Sums<Scalar, 0> store(int k, Scalar sum) const {
    targets.entry(k) = sum;
    return {};
  }
};

template <class Scalar>
struct RepeatedValues {
  const int* sources;
  const Scalar* values;
  FillTargets<Scalar> targets;
  bool keep;

  KOKKOS_FORCEINLINE_FUNCTION Scalar term(int s) const { return values[sources[s]]; }
  KOKKOS_FORCEINLINE_FUNCTION Scalar initial(int k) const { return keep ? targets.entry(k) : 0; }
  KOKKOS_FORCEINLINE_FUNCTION void store(int k, Scalar sum) const { targets.entry(k) = sum; }
};

template <class Node>
Groups<int, Node> valuesByEntry(const DeviceArray<const std::int64_t, Node>& entryOf, std::int64_t entries) {
  return group<int, Node>("Hedra::COO sources", entries, [&](GroupSink<int> sink) {
    Kokkos::parallel_for(
        "Hedra::list COO values", Range<Node>(0, entryOf.size()), KOKKOS_LAMBDA(int i) {
          if (entryOf(i) >= 0) sink.put(entryOf(i), i);
        });
  });
}

template <class Node>
bool oneValueEach(const Groups<int, Node>& groups) {
  return findFirst<Node>(
             groups.count(), KOKKOS_LAMBDA(std::int64_t k) {
               return groups.offsets(k + 1) - groups.offsets(k) != 1;
             }) == groups.count();
}

TargetRange entriesOf(const std::int64_t* entryOf, int count) {
  TargetRange range{count, INT_MAX, -1};
  for (int i = 0; i < count; ++i) {
    if (entryOf[i] < 0) continue;
    range.least = smaller(range.least, static_cast<int>(entryOf[i]));
    range.greatest = larger(range.greatest, static_cast<int>(entryOf[i]));
  }
  return range;
}

template <class Scalar>
void addToBand(const Share mine, const int* entryOf, const Scalar* values, int count, const FillTargets<Scalar> to) {
  constexpr int step = 64;
  const unsigned width = mine.end - mine.begin;
  for (int from = 0; from < count; from += step) {
    prefetchRun(values + from, step, streamAhead);
    prefetchRun(entryOf + from, step, streamAhead);
    for (int i = from, past = smaller(from + step, count); i < past; ++i) {
      if (static_cast<unsigned>(entryOf[i] - mine.begin) < width) to.entry(entryOf[i]) += values[i];
    }
  }
}

}  // namespace

template <class Node>
CooPlan<Node>::CooPlan(const DeviceArray<const std::int64_t, Node>& entryOf, std::int64_t entries)
    : size_(entryOf.size()), entries_(static_cast<int>(entries)) {
  if (entries >= INT_MAX) throw Error(text("COO assembly takes fewer than 2^31 entries on a rank, not ", entries, "."));
  const Groups<int, Node> groups = valuesByEntry<Node>(entryOf, entries);
  sources_ = groups.items;
  const int size = static_cast<int>(size_);
  bands_ = bandsOf<Exec>(entries_, divideUp(size, +run), size_, [&](int part) {
    return entriesOf(entryOf.data() + std::ptrdiff_t{part} * run, smaller(+run, size - part * run));
  });
  if (oneValueEach(groups)) return;
  starts_ = uninitialised<int, Node>("Hedra::COO starts", groups.offsets.size());
  Kokkos::deep_copy(Exec(), starts_, groups.offsets);
}

template <class Node>
void CooPlan<Node>::requireCount(std::size_t values) const {
  if (values == size_) return;
  throw Error(text("A rank gave ", size_, " COO indices, but ", values, " values. Give one value for each ",
                   "index, also for the negative ones that are skipped."));
}

template <class Node>
template <class Scalar>
void CooPlan<Node>::sumAll(const Exec& exec, const Scalar* values, const FillTargets<Scalar>& targets,
                           Combine combine) {
  const bool keep = combine == Combine::Add;
  if (starts_.size() == 0) {
    return runPointwise<Node>("Hedra::COO", exec, nullptr, entries_,
                              PermutePass<Scalar>{{}, sources_.data(), values, targets, keep});
  }
  if (!bands_.empty()) {
    if (!keep) {
      const int own = static_cast<int>(targets.ownEntries);
      VectorKernels<Scalar, Node>::fill(exec, own, targets.values, 0);
      VectorKernels<Scalar, Node>::fill(exec, entries_ - own, targets.shared, 0);
    }
    return addBatch(exec, 0, size_, values, targets);
  }
  sumGroups<Scalar, 4>("Hedra::COO with repeats", exec, starts_.data(), entries_, sources_.size(),
                       RepeatedValues<Scalar>{sources_.data(), values, targets, keep});
}

template <class Node>
template <class Scalar>
void CooPlan<Node>::addBatch(const Exec& exec, std::size_t first, std::size_t count, const Scalar* batch,
                             const FillTargets<Scalar>& targets) {
  const int *sources = sources_.data(), *starts = starts_.size() > 0 ? starts_.data() : nullptr;
  if (entryOf_.size() < size_) {
    entryOf_ = uninitialised<int, Node>("Hedra::COO entries", size_);
    Kokkos::deep_copy(exec, entryOf_, -1);
    int* inverse = entryOf_.data();
    forEach<Node>(
        "Hedra::invert COO plan", exec, entries_, KOKKOS_LAMBDA(int k) {
          for (int s = starts != nullptr ? starts[k] : k; s < (starts != nullptr ? starts[k + 1] : k + 1); ++s)
            inverse[sources[s]] = k;
        });
  }
  const int *entryOf = entryOf_.data() + first, begin = static_cast<int>(first), end = static_cast<int>(first + count);
  if (!bands_.empty()) {
    return forEachBand("Hedra::COO batch", exec, bands_, [&](const Band& band) {
      auto visit = std::partition_point(band.visits.begin(), band.visits.end(),
                                        [&](Band::Visit each) { return each.part < begin / run; });
      for (; visit != band.visits.end() && visit->part * run < end; ++visit) {
        const int from = larger(visit->part * run, begin), length = smaller(run - from % run, end - from);
        addToBand(band.targets, entryOf + (from - begin), batch + (from - begin), length, targets);
      }
    });
  }
  // Of an entry's values in this batch, the first one's thread adds them all, in order.
  forEach<Node>(
      "Hedra::COO batch", exec, end - begin, KOKKOS_LAMBDA(int i) {
        const int k = entryOf[i];
        if (k < 0) return;
        const int past = starts != nullptr ? starts[k + 1] : k + 1;
        int s = starts != nullptr ? lowerBound(sources, starts[k], past, begin) : k;
        if (sources[s] != begin + i) return;
        Scalar sum = targets.entry(k);
        for (; s < past && sources[s] < end; ++s) sum += batch[sources[s] - begin];
        targets.entry(k) = sum;
      });
}

#define HEDRA_INSTANCE(N) template class CooPlan<N>;
HEDRA_INSTANTIATE_N
#undef HEDRA_INSTANCE
#define HEDRA_INSTANCE(S, N)                                                               \
  template void CooPlan<N>::sumAll(const Exec&, const S*, const FillTargets<S>&, Combine); \
  template void CooPlan<N>::addBatch(const Exec&, std::size_t, std::size_t, const S*, const FillTargets<S>&);
HEDRA_INSTANTIATE_SN
#undef HEDRA_INSTANCE

}  // namespace Hedra::Detail
