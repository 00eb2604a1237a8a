#include "detail/Hedra_Eliminations.hpp"

#include <cstring>

#include "detail/Hedra_Instantiate.hpp"

namespace Hedra::Detail {
namespace {

// Collective. It changes if any rank's number at any position does.
template <class Node, class T>
std::uint64_t fingerprintOf(const Comm& comm, const T* numbers, std::int64_t count) {
  const std::uint64_t salt = scrambled(comm.getRank());
  unsigned long long sum = 0;
  Kokkos::parallel_reduce(
      "Hedra::fingerprint", Range<Node>(0, count),
      KOKKOS_LAMBDA(std::int64_t k, unsigned long long& part) {
        std::uint64_t bits = 0;
        memcpy(&bits, numbers + k, sizeof(T));
        part += scrambled(scrambled(bits ^ bits >> 32U) ^ scrambled(salt + k));
      },
      sum);
  return reduced(comm, Teuchos::REDUCE_SUM, sum);
}

template <class Node, class Scalar>
DeviceArray<int, Node> markedRows(const Scalar* marks, int length) {
  return select<int, Node>(
      "Hedra::prescribed rows", length, KOKKOS_LAMBDA(std::int64_t r) { return marks[r] != 0; });
}

template <class Scalar, class LO, class GO, class Node>
Elimination<Scalar, Node> planElimination(MatrixState<Scalar, LO, GO, Node>& A,
                                          const PrescribedSet<Scalar, LO, GO, Node>& set) {
  const auto& graph = A.graph.state();
  const auto finder = graph.finder;
  const auto prescribed = set.rows;
  const std::int64_t count = prescribed.size();
  const std::int64_t bare = findFirst<Node>(
      count, KOKKOS_LAMBDA(std::int64_t p) {
        return finder.local(prescribed(p), finder.numbering.diagonalColumn(prescribed(p))) < 0;
      });
  raiseTogether(graph.comm(), bare == count
                                  ? ""
                                  : text("Row ", set.marks.getMap()->getGlobalElement(valueAt(prescribed, bare)),
                                         " is prescribed, but the graph has no diagonal entry in it."));
  A.halo.exchange({}, readable(set.marks));
  const Operand<Scalar> marked{readable(set.marks), A.halo.ghosts(), graph.columns->owned()};
  const auto coupled = select<int, Node>(
      "Hedra::coupled rows", graph.rows(), KOKKOS_LAMBDA(std::int64_t r) {
        bool touches = false;
        for (std::size_t k = finder.offsets[r]; k < finder.offsets[r + 1]; ++k)
          touches |= marked(finder.columns[k]) != 0;
        return touches && marked.owned[r] == 0;
      });
  Elimination<Scalar, Node> plan;
  plan.rows = coupled;
  plan.entries =
      group<std::uint64_t, Node>("Hedra::coupling entries", coupled.size(), [&](GroupSink<std::uint64_t> sink) {
        Kokkos::parallel_for(
            "Hedra::list coupling entries", Range<Node>(0, coupled.size()), KOKKOS_LAMBDA(int c) {
              for (std::size_t k = finder.offsets[coupled(c)]; k < finder.offsets[coupled(c) + 1]; ++k) {
                if (marked(finder.columns[k]) != 0) sink.put(c, k);
              }
            });
      });
  plan.removed = DeviceArray<Scalar, Node>("Hedra::eliminated entries", plan.entries.items.size());
  return plan;
}

// Collective. Whether entries were removed, and all their places are still zero.
template <class Scalar, class Node>
bool stillRemoved(const Comm& comm, const Elimination<Scalar, Node>& columns, const Scalar* values) {
  const std::uint64_t* places = columns.entries.items.data();
  const Scalar* removed = columns.removed.data();
  const std::int64_t count = columns.removed.size();
  const std::int64_t taken = findFirst<Node>(
      count, KOKKOS_LAMBDA(std::int64_t k) { return removed[k] != 0; });
  const std::int64_t refilled = findFirst<Node>(
      count, KOKKOS_LAMBDA(std::int64_t k) { return values[places[k]] != 0; });
  return onAnyRank(comm, taken < count) && !onAnyRank(comm, refilled < count);
}

template <class Scalar, class Node>
void removeColumns(const Elimination<Scalar, Node>& plan, const int* columns, Scalar* values, Scalar* b,
                   Operand<Scalar> g) {
  const int* rows = plan.rows.data();
  const std::size_t* starts = plan.entries.offsets.data();
  const std::uint64_t* places = plan.entries.items.data();
  Scalar* removed = plan.removed.data();
  const bool again = plan.holds;
  forEach<Node>(
      "Hedra::eliminate columns", {}, plan.rows.extent_int(0), KOKKOS_LAMBDA(int c) {
        Scalar sum = 0;
        for (std::size_t k = starts[c]; k < starts[c + 1]; ++k) {
          if (!again) removed[k] = values[places[k]];
          values[places[k]] = 0;
          sum += removed[k] * g(columns[places[k]]);
        }
        b[rows[c]] -= sum;
      });
}

// A row that another set prescribes needs no correction any more.
template <class Scalar, class Node>
void forgetRows(const Elimination<Scalar, Node>& plan, const Scalar* marks) {
  const int* rows = plan.rows.data();
  const std::size_t* starts = plan.entries.offsets.data();
  Scalar* removed = plan.removed.data();
  forEach<Node>(
      "Hedra::forget prescribed rows", {}, plan.rows.extent_int(0), KOKKOS_LAMBDA(int c) {
        for (std::size_t k = starts[c]; marks[rows[c]] != 0 && k < starts[c + 1]; ++k) removed[k] = 0;
      });
}

template <class Scalar, class LO, class GO, class Node>
std::uint64_t fingerprintOf(const MatrixState<Scalar, LO, GO, Node>& A) {
  return fingerprintOf<Node>(A.graph.state().comm(), A.read(), A.graph.state().entries());
}

}  // namespace

template <class Scalar, class LO, class GO, class Node>
PrescribedSet<Scalar, LO, GO, Node>::PrescribedSet(const Tpetra::Vector<Scalar, LO, GO, Node>& marked)
    : marks(marked),
      rows(markedRows<Node>(readable(marks), lengthOf(marks))),
      fingerprint(fingerprintOf<Node>(*marks.getMap()->getComm(), rows.data(), rows.size())) {}

template <class Scalar, class LO, class GO, class Node>
void Eliminations<Scalar, LO, GO, Node>::prepare(Matrix& A, const std::shared_ptr<const Set>& set) {
  const bool refilled = A.refills != refills_;
  const bool updated = !refilled && (A.updates != updates_ || (values_ && values_ != fingerprintOf(A)));
  if (bySet_.count(set->fingerprint) == 0) bySet_[set->fingerprint] = planElimination(A, *set);
  bySet_[set->fingerprint].set = set;
  for (auto each = bySet_.begin(); each != bySet_.end();) {
    each->second.holds &= !refilled;
    each->second.updated |= updated;
    each = each->second.holds || !each->second.set.expired() ? std::next(each) : bySet_.erase(each);
  }
  auto& own = bySet_[set->fingerprint];
  if (own.holds && own.updated && stillRemoved(A.graph.state().comm(), own, A.read())) {
    throw Error(
        "The matrix was updated after these Dirichlet conditions had cleared its columns, so their values are not "
        "known. "
        "Fill it afresh before applying them again. If its values were all replaced in place, call valuesChanged().");
  }
}

template <class Scalar, class LO, class GO, class Node>
void Eliminations<Scalar, LO, GO, Node>::eliminate(Matrix& A, const Set& set, bool columnsToo,
                                                   const FillTargets<Scalar>& targets, const Scalar* g) {
  for (const auto& [fingerprint, other] : bySet_) {
    if (other.holds && fingerprint != set.fingerprint) forgetRows(other, readable(set.marks));
  }
  auto& own = bySet_[set.fingerprint];
  own.holds &= !std::exchange(own.updated, false);
  if (!columnsToo && !own.holds) return;
  A.halo.exchange({}, g);
  const auto& graph = A.graph.state();
  removeColumns(own, graph.finder.columns, targets.values, targets.loads, {g, A.halo.ghosts(), graph.columns->owned()});
  own.holds = true;
}

template <class Scalar, class LO, class GO, class Node>
void Eliminations<Scalar, LO, GO, Node>::finish(const Matrix& A) {
  refills_ = A.refills;
  updates_ = A.updates;
  const bool holds = std::any_of(bySet_.begin(), bySet_.end(), [](const auto& each) { return each.second.holds; });
  values_ = A.adopted && holds ? std::optional(fingerprintOf(A)) : std::nullopt;
}

#define HEDRA_INSTANCE(S, LO, GO, N)           \
  template struct PrescribedSet<S, LO, GO, N>; \
  template class Eliminations<S, LO, GO, N>;
HEDRA_INSTANTIATE_SLGN
#undef HEDRA_INSTANCE

}  // namespace Hedra::Detail
