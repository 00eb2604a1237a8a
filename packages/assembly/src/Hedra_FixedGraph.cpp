#include "Hedra_FixedGraph.hpp"

#include <map>

#include "detail/Hedra_Instantiate.hpp"

namespace Hedra {
namespace Detail {
namespace {

// The user's CSR arrays, counted as the domain map counts.
template <class GO>
struct UserCsr {
  const std::size_t* offsets;
  const GO* columns;
  std::size_t base;
  GO shift;

  KOKKOS_FUNCTION std::size_t begin(std::int64_t r) const { return offsets[r] - base; }
  KOKKOS_FUNCTION GO operator()(std::size_t k) const { return columns[k] - shift; }
};

template <class LO, class GO, class Node>
UserCsr<GO> checkedCsr(const Tpetra::Map<LO, GO, Node>& rowMap, const DeviceArray<const std::size_t, Node>& offsets,
                       const DeviceArray<const GO, Node>& columns, GO indexBase) {
  const std::int64_t rows = localSize(rowMap);
  const std::size_t base = offsets.size() > 0 ? valueAt(offsets, 0) : 0;
  const std::int64_t steps = std::max<std::int64_t>(static_cast<std::int64_t>(offsets.size()) - 1, 0);
  const std::int64_t drop = findFirst<Node>(
      steps, KOKKOS_LAMBDA(std::int64_t r) { return offsets(r + 1) < offsets(r); });
  const std::size_t entries = offsets.size() > 0 ? valueAt(offsets, steps) - base : 0;
  std::string problem;
  if (steps != rows) {
    problem = text("have ", offsets.size(), " offsets, but its ", rows, " rows need ", rows + 1);
  } else if (base > 1) {
    problem = text("start at offset ", static_cast<std::int64_t>(base), ", not at 0 or 1");
  } else if (drop < steps) {
    problem = text("have offsets that decrease after local row ", drop);
  } else if (entries != columns.size()) {
    problem =
        text("have offsets for ", static_cast<std::int64_t>(entries), " entries, but ", columns.size(), " columns");
  }
  raiseTogether(*rowMap.getComm(),
                problem.empty() ? "" : text("The CSR arrays of rank ", rowMap.getComm()->getRank(), " ", problem, "."));
  return {offsets.data(), columns.data(), base, base == 1 && indexBase == 0 ? 1 : 0};
}

template <class LO, class GO, class Node>
std::shared_ptr<GraphState<LO, GO, Node>> graphFromCsr(const RCP<const Tpetra::Map<LO, GO, Node>>& rowMap,
                                                       UserCsr<GO> csr, std::int64_t entries,
                                                       const RCP<const Tpetra::Map<LO, GO, Node>>& domainMap) {
  const auto owned = domainMap->getLocalMap();
  const auto space = std::make_shared<ColumnSpace<LO, GO, Node>>(
      domainMap, distinctWhere<GO, Node>(
                     entries, csr, KOKKOS_LAMBDA(std::int64_t k) { return owned.getLocalElement(csr(k)) < 0; }));

  const int count = localSize(*rowMap);
  const Groups<int, Node> rows{DeviceArray<std::size_t, Node>("Hedra::graph offsets", count + 1),
                               uninitialised<int, Node>("Hedra::graph", entries)};
  const auto local = space->columnMap()->getLocalMap();
  Kokkos::parallel_for(
      "Hedra::copy offsets", Range<Node>(0, count), KOKKOS_LAMBDA(int r) { rows.offsets(r + 1) = csr.begin(r + 1); });
  Kokkos::parallel_for(
      "Hedra::number columns", Range<Node>(0, entries),
      KOKKOS_LAMBDA(std::int64_t k) { rows.items(k) = local.getLocalElement(csr(k)); });
  GroupTools<int, Node>::sortEach(rows);

  const std::int64_t repeat = findFirst<Node>(
      entries, KOKKOS_LAMBDA(std::int64_t k) {
        return k > 0 && rows.items(k) == rows.items(k - 1) &&
               rows.offsets(lowerBound(rows.offsets.data(), 0, count, static_cast<std::size_t>(k))) !=
                   static_cast<std::size_t>(k);
      });
  std::string problem;
  if (repeat < entries) {
    const auto offsets = toHost(rows.offsets);
    const int row = lowerBound(offsets.data(), 0, count, static_cast<std::size_t>(repeat)) - 1;
    problem = text("The CSR arrays name column ", space->columnMap()->getGlobalElement(valueAt(rows.items, repeat)),
                   " twice in row ", rowMap->getGlobalElement(row), ". Use Hedra::Coo to have repeats summed.");
  }
  raiseTogether(*rowMap->getComm(), problem);
  return std::make_shared<GraphState<LO, GO, Node>>(space->makeGraph(rowMap, rows), space);
}

template <class LO, class GO, class Node>
DeviceArray<const std::size_t, Node> positionsIn(const GraphState<LO, GO, Node>& graph, UserCsr<GO> csr,
                                                 std::int64_t entries) {
  const auto positions = uninitialised<std::size_t, Node>("Hedra::positions", entries);
  const auto finder = graph.finder;
  Kokkos::parallel_for(
      "Hedra::find positions", Range<Node>(0, graph.rows()), KOKKOS_LAMBDA(int r) {
        for (std::size_t k = csr.begin(r); k < csr.begin(r + 1); ++k) {
          positions(k) = finder.local(r, finder.numbering.columns.getLocalElement(csr(k)));
        }
      });
  const std::int64_t missing = findFirst<Node>(
      entries, KOKKOS_LAMBDA(std::int64_t k) { return positions(k) == SIZE_MAX; });
  raiseTogether(graph.comm(), missing == entries ? ""
                                                 : text("positionsOf: entry ", missing, " of the CSR arrays of rank ",
                                                        graph.comm().getRank(), " is not in the graph."));
  return positions;
}

// The analysis of each CrsGraph that some FixedGraph still holds.
template <class State>
std::weak_ptr<State>& analysisOf(const typename State::Graph* graph) {
  static std::map<const typename State::Graph*, std::weak_ptr<State>> known;
  static std::size_t sweepAt = 0;
  if (known.size() >= sweepAt) {
    for (auto entry = known.begin(); entry != known.end();)
      entry = entry->second.expired() ? known.erase(entry) : std::next(entry);
    sweepAt = 2 * known.size();
  }
  return known[graph];
}

}  // namespace
}  // namespace Detail

template <class LO, class GO, class Node>
FixedGraph<LO, GO, Node>::FixedGraph(const std::shared_ptr<State>& state) : state_(state) {
  Detail::analysisOf<State>(state->crs.get()) = state;
}

template <class LO, class GO, class Node>
FixedGraph<LO, GO, Node>::FixedGraph(const RCP<const crs_graph_type>& graph) {
  using namespace Detail;
  const Comm& comm = *nonNull(graph, "a graph")->getComm();
  setUp("Hedra::FixedGraph", comm, [&] {
    if (!graph->isFillComplete()) throw Error("A FixedGraph wraps a finished graph: call its fillComplete() first.");
    state_ = analysisOf<State>(graph.get()).lock();
    if (!onAnyRank(comm, !state_)) return;
    *this = FixedGraph(std::make_shared<State>(graph, std::make_shared<ColumnSpace<LO, GO, Node>>(*graph)));
  });
}

template <class LO, class GO, class Node>
auto FixedGraph<LO, GO, Node>::fromCsr(const RCP<const map_type>& rowMap, const OffsetArray& offsets,
                                       const ColumnArray& columns, const RCP<const map_type>& domainMap)
    -> std::shared_ptr<State> {
  using namespace Detail;
  return setUp("Hedra::FixedGraph", *nonNull(rowMap, "a row map")->getComm(), [&] {
    Owners<LO, GO, Node>::requireOneToOne(rowMap, "the row map");
    if (domainMap.get() != rowMap.get()) Owners<LO, GO, Node>::requireOneToOne(domainMap, "the domain map");
    const UserCsr<GO> csr = checkedCsr(*rowMap, offsets, columns, domainMap->getIndexBase());
    return FixedGraph(graphFromCsr(rowMap, csr, columns.size(), domainMap)).state_;
  });
}

template <class LO, class GO, class Node>
DeviceArray<const std::size_t, Node> FixedGraph<LO, GO, Node>::findPositions(const OffsetArray& offsets,
                                                                             const ColumnArray& columns) const {
  const auto csr =
      Detail::checkedCsr(*crsGraph()->getRowMap(), offsets, columns, crsGraph()->getDomainMap()->getIndexBase());
  return Detail::positionsIn(*state_, csr, columns.size());
}

#define HEDRA_INSTANCE(LO, GO, N) template class FixedGraph<LO, GO, N>;
HEDRA_INSTANTIATE_LGN
#undef HEDRA_INSTANCE

}  // namespace Hedra
