#include "detail/Hedra_CooPlan.hpp"

#include "detail/Hedra_Instantiate.hpp"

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

// A GPU team first fetches the values of its entries into scratch memory, a window at a time, with all threads busy
// however the values are spread over entries.
template <class Scalar>
struct SumRepeats : TeamBody {
  static constexpr int perThread = 4, chunk = perThread * gpuTeamSize, inFlight = 6,
                       window = 2 * inFlight * gpuTeamSize;
  const int *sources, *starts;
  const Scalar* values;
  FillTargets<Scalar> targets;
  int entries;
  bool keep;

  template <class Team>
  KOKKOS_FUNCTION void operator()(const Team& team) const {
    if constexpr (Team::size == 1) {
      const Share share(team, entries);
      for (int k = share.begin; k < share.end; ++k) {
        Scalar sum = keep ? targets.entry(k) : 0;
        for (int s = starts[k]; s < starts[k + 1]; ++s) sum += values[sources[s]];
        targets.entry(k) = sum;
      }
    } else {
      const int first = team.index * chunk, count = smaller(+chunk, entries - first), past = starts[first + count];
      int begin[perThread], end[perThread];
      Scalar sums[perThread];
      HEDRA_UNROLL
      for (int u = 0; u < perThread; ++u) {
        const int k = first + smaller(team.thread + u * Team::size, count - 1);
        begin[u] = starts[k];
        end[u] = starts[k + 1];
        sums[u] = keep ? targets.entry(k) : 0;
      }
      auto* fetched = static_cast<Scalar*>(team.scratch);
      for (int from = starts[first]; from < past;) {
        const int length = smaller(+window, past - from);
        team.barrier();
        fetch(team, sources + from, length, fetched);
        team.barrier();
        HEDRA_UNROLL
        for (int u = 0; u < perThread; ++u) {
          for (int s = larger(begin[u] - from, 0); s < smaller(end[u] - from, length); ++s) sums[u] += fetched[s];
        }
        from += length;
      }
      HEDRA_UNROLL
      for (int u = 0; u < perThread; ++u) {
        if (team.thread + u * Team::size < count) targets.entry(first + team.thread + u * Team::size) = sums[u];
      }
    }
  }

  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION void fetch(const Team& team, const int* wanted, int length, Scalar* fetched) const {
    for (int s = team.thread; s < length; s += inFlight * Team::size) {
      Scalar held[inFlight];
      HEDRA_UNROLL
      for (int u = 0; u < inFlight; ++u) held[u] = values[wanted[smaller(s + u * Team::size, length - 1)]];
      HEDRA_UNROLL
      for (int u = 0; u < inFlight; ++u) {
        if (s + u * Team::size < length) fetched[s + u * Team::size] = held[u];
      }
    }
  }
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

}  // namespace

template <class Node>
CooPlan<Node>::CooPlan(const DeviceArray<const std::int64_t, Node>& entryOf, std::int64_t entries)
    : size_(entryOf.size()), entries_(static_cast<int>(entries)) {
  if (entries >= INT_MAX) throw Error(text("COO assembly takes fewer than 2^31 entries on a rank, not ", entries, "."));
  const Groups<int, Node> groups = valuesByEntry<Node>(entryOf, entries);
  sources_ = groups.items;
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
                           Combine combine) const {
  const bool keep = combine == Combine::Add;
  if (starts_.size() == 0) {
    return runPointwise<Node>("Hedra::COO", exec, nullptr, entries_,
                              PermutePass<Scalar>{{}, sources_.data(), values, targets, keep});
  }
  using Body = SumRepeats<Scalar>;
  constexpr int scratch = Body::window * sizeof(Scalar);
  launchTeams("Hedra::COO with repeats", exec,
              teamsFor<Body, PassBase<Scalar, 0>>(exec, divideUp(entries_, Body::chunk), scratch), scratch,
              Body{{}, sources_.data(), starts_.data(), values, targets, entries_, keep});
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
  // Of an entry's values in this batch, the first one's thread adds them all, in order.
  const int *entryOf = entryOf_.data() + first, begin = static_cast<int>(first), end = static_cast<int>(first + count);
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
#define HEDRA_INSTANCE(S, N)                                                                     \
  template void CooPlan<N>::sumAll(const Exec&, const S*, const FillTargets<S>&, Combine) const; \
  template void CooPlan<N>::addBatch(const Exec&, std::size_t, std::size_t, const S*, const FillTargets<S>&);
HEDRA_INSTANTIATE_SN
#undef HEDRA_INSTANCE

}  // namespace Hedra::Detail
