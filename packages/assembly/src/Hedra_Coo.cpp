#include "Hedra_Coo.hpp"

#include "Hedra_Ordering.hpp"
#include "detail/Hedra_Instantiate.hpp"

namespace Hedra {
namespace Detail {
namespace {

void requireListLengths(const Comm& comm, std::size_t rows, std::size_t columns) {
  together(comm, [&] {
    if (rows != columns)
      throw Error(text("Rank ", comm.getRank(), " gave ", rows, " COO rows, but ", columns, " columns."));
    if (rows >= INT_MAX)
      throw Error(text("Rank ", comm.getRank(), " gave ", rows, " COO indices; a rank may give fewer than 2^31."));
  });
}

template <class LO, class GO, class Node>
std::shared_ptr<GraphState<LO, GO, Node>> graphFromCoo(const RCP<const Tpetra::Map<LO, GO, Node>>& rowMap,
                                                       const RCP<const Tpetra::Map<LO, GO, Node>>& domainMap,
                                                       const DeviceArray<const GO, Node>& rows,
                                                       const DeviceArray<const GO, Node>& columns) {
  requireListLengths(*rowMap->getComm(), rows.size(), columns.size());
  Owners<LO, GO, Node>::requireOneToOne(rowMap, "the row map");
  if (domainMap.get() != rowMap.get()) Owners<LO, GO, Node>::requireOneToOne(domainMap, "the domain map");
  const auto count = static_cast<std::int64_t>(rows.size());
  const auto ownRows = rowMap->getLocalMap(), ownColumns = domainMap->getLocalMap();
  const auto ownRow = KOKKOS_LAMBDA(std::int64_t i) {
    return rows(i) < 0 || columns(i) < 0 ? -2 : ownRows.getLocalElement(rows(i));
  };

  const auto foreign = select<int, Node>(
      "Hedra::foreign COO entries", count, KOKKOS_LAMBDA(std::int64_t i) { return ownRow(i) == -1; });
  const auto leaving = uninitialised<GlobalEntry<GO>, Node>("Hedra::leaving entries", foreign.size());
  Kokkos::parallel_for(
      "Hedra::list leaving entries", Range<Node>(0, foreign.size()), KOKKOS_LAMBDA(int k) {
        leaving(k) = GlobalEntry<GO>{rows(foreign(k)), columns(foreign(k))};
      });
  const auto shared = std::make_shared<SharedRows<LO, GO, Node>>(*rowMap, toHost(leaving));

  std::vector<GO> ghosts = distinctWhere<GO, Node>(
      count, columns,
      KOKKOS_LAMBDA(std::int64_t i) { return ownRow(i) >= 0 && ownColumns.getLocalElement(columns(i)) < 0; });
  for (const auto& entry : shared->arriving()) {
    if (domainMap->getLocalElement(entry.column) < 0) ghosts.push_back(entry.column);
  }
  sortAndMerge(ghosts);
  const auto space = std::make_shared<ColumnSpace<LO, GO, Node>>(domainMap, std::move(ghosts));

  const auto local = space->columnMap()->getLocalMap();
  const auto arriving = toDevice<Node>("Hedra::arriving entries", shared->arriving());
  const auto graph = GroupTools<int, Node>::merged(
      "Hedra::graph", group<int, Node>("Hedra::graph", localSize(*rowMap), [&](GroupSink<int> sink) {
        Kokkos::parallel_for(
            "Hedra::list COO entries", Range<Node>(0, count), KOKKOS_LAMBDA(std::int64_t i) {
              if (const int row = ownRow(i); row >= 0) sink.put(row, local.getLocalElement(columns(i)));
            });
        Kokkos::parallel_for(
            "Hedra::list arriving entries", Range<Node>(0, arriving.size()), KOKKOS_LAMBDA(std::int64_t k) {
              sink.put(ownRows.getLocalElement(arriving(k).row), local.getLocalElement(arriving(k).column));
            });
      }));
  return std::make_shared<GraphState<LO, GO, Node>>(space->makeGraph(rowMap, graph), space, shared);
}

template <class LO, class GO, class Node>
std::shared_ptr<CooPlan<Node>> planFor(const GraphState<LO, GO, Node>& graph, const DeviceArray<const GO, Node>& rows,
                                       const DeviceArray<const GO, Node>& columns) {
  const auto finder = graph.finder;
  const auto entryOf = uninitialised<std::int64_t, Node>("Hedra::entry of value", rows.size());
  Kokkos::parallel_for(
      "Hedra::place COO values", Range<Node>(0, rows.size()), KOKKOS_LAMBDA(std::int64_t i) {
        entryOf(i) = rows(i) < 0 || columns(i) < 0 ? -1 : finder.global(rows(i), columns(i));
      });
  return std::make_shared<CooPlan<Node>>(entryOf, graph.entries() + graph.sharedRows->entries());
}

template <class LO, class GO, class Node>
std::pair<std::shared_ptr<CooPlan<Node>>, std::shared_ptr<const HaloPlan<Node>>> planFor(
    const Tpetra::Map<LO, GO, Node>& map, const DeviceArray<const GO, Node>& rows) {
  const auto own = map.getLocalMap();
  const std::vector<GO> foreign = distinctWhere<GO, Node>(
      rows.size(), rows, KOKKOS_LAMBDA(std::int64_t i) { return rows(i) >= 0 && own.getLocalElement(rows(i)) < 0; });
  const auto halo =
      std::make_shared<HaloPlan<Node>>(map.getComm(), Owners<LO, GO, Node>::find(map, foreign, "index", "the map"));
  const auto sorted = toDevice<Node>("Hedra::foreign indices", foreign);
  const auto entryOf = uninitialised<std::int64_t, Node>("Hedra::entry of value", rows.size());
  const std::int64_t owned = localSize(map), others = sorted.size();
  Kokkos::parallel_for(
      "Hedra::place COO values", Range<Node>(0, rows.size()), KOKKOS_LAMBDA(std::int64_t i) {
        const int local = own.getLocalElement(rows(i));
        entryOf(i) = rows(i) < 0  ? -1
                     : local >= 0 ? local
                                  : owned + lowerBound(sorted.data(), std::int64_t{0}, others, rows(i));
      });
  return {std::make_shared<CooPlan<Node>>(entryOf, owned + others), halo};
}

}  // namespace
}  // namespace Detail

template <class Scalar, class Node>
void CooBatches<Scalar, Node>::add(const DeviceSpan<const Scalar, Node>& values) {
  if (!finish_) throw Error("This COO fill is closed already. Call inBatches() for the next one.");
  // close() reports too many values, when the other ranks can hear of it.
  if (given_ + values.size() <= plan_->size()) plan_->addBatch(exec_, given_, values.size(), values.data(), targets_);
  given_ += values.size();
}

template <class Scalar, class Node>
void CooBatches<Scalar, Node>::close() {
  const auto finish = std::exchange(finish_, nullptr);
  Detail::together(*comm_, [&] {
    if (!finish) throw Error("This COO fill is closed already.");
    plan_->requireCount(given_);
  });
  finish();
}

template <class LO, class GO, class Node>
Coo<LO, GO, Node>::Coo(const Indices& indices, const RCP<const map_type>& rowMap, const RCP<const map_type>& domainMap)
    : graph_(Detail::setUp(
          "Hedra::Coo", *Detail::nonNull(rowMap, "a row map")->getComm(),
          [&] { return Detail::graphFromCoo<LO, GO, Node>(rowMap, domainMap, indices.rows, indices.columns); })),
      plan_(Detail::guarded(*rowMap->getComm(),
                            [&] { return Detail::planFor(graph_.state(), indices.rows, indices.columns); })) {}

template <class LO, class GO, class Node>
void Coo<LO, GO, Node>::requireOwnGraph(const FixedGraph<LO, GO, Node>& graph) const {
  if (!(graph == graph_)) throw Error("A COO list fills matrices on its own graph: make the matrix from coo.graph().");
}

template <class LO, class GO, class Node>
template <class Scalar>
void Coo<LO, GO, Node>::fill(FixedMatrix<Scalar, LO, GO, Node>& A,
                             const std::common_type_t<DeviceSpan<const Scalar, Node>>& values, Combine combine,
                             const execution_space& exec) const {
  Detail::guarded(graph_.state().comm(), [&] {
    requireOwnGraph(A.graph());
    plan_->requireCount(values.size());
    const auto targets = A.state().open(exec, combine);
    plan_->sumAll(exec, values.data(), targets, combine);
    A.state().send(exec, targets, false);
    A.state().close(exec);
  });
}

template <class LO, class GO, class Node>
template <class Scalar>
CooBatches<Scalar, Node> Coo<LO, GO, Node>::inBatches(FixedMatrix<Scalar, LO, GO, Node>& A, Combine combine,
                                                      const execution_space& exec) const {
  return Detail::guarded(graph_.state().comm(), [&] {
    requireOwnGraph(A.graph());
    const auto targets = A.state().open(exec, combine);
    if (combine == Combine::Replace) A.state().zero(exec, targets);
    return CooBatches<Scalar, Node>(plan_, graph_.crsGraph()->getComm(), exec, targets,
                                    [A, exec, targets, open = A.state().reserve()] {
                                      A.state().send(exec, targets, false);
                                      A.state().close(exec);
                                    });
  });
}

template <class Scalar, class LO, class GO, class Node>
void CooVector<Scalar, LO, GO, Node>::plan(const DeviceArray<const GO, Node>& rows) {
  const Comm& comm = *Detail::nonNull(map_.map(), "a map")->getComm();
  Detail::setUp("Hedra::CooVector", comm, [&] {
    Detail::requireListLengths(comm, rows.size(), rows.size());
    Detail::Owners<LO, GO, Node>::requireOneToOne(map_.map(), "the map");
    std::tie(plan_, haloPlan_) = Detail::planFor(*map_.map(), rows);
    buffers_ = std::make_shared<std::vector<Shared>>();
  });
}

template <class Scalar, class LO, class GO, class Node>
auto CooVector<Scalar, LO, GO, Node>::open(vector_type& b, Combine combine, const execution_space& exec) const
    -> std::pair<Detail::FillTargets<Scalar>, Shared> {
  map_.require(b.getMap(), "The vector of a COO fill");
  auto idle =
      std::find_if(buffers_->begin(), buffers_->end(), [](const Shared& each) { return each.use_count() == 1; });
  if (idle == buffers_->end()) idle = buffers_->insert(idle, std::make_shared<Detail::Halo<Scalar, Node>>(haloPlan_));
  Scalar* ghosts = (*idle)->ghosts();
  Detail::VectorKernels<Scalar, Node>::fill(exec, haloPlan_->ghosts(), ghosts, 0);
  return {{combine == Combine::Add ? Detail::writable(b) : Detail::overwritable(b), ghosts, nullptr, nullptr,
           Detail::lengthOf(b)},
          *idle};
}

template <class Scalar, class LO, class GO, class Node>
void CooVector<Scalar, LO, GO, Node>::fill(vector_type& b, const DeviceSpan<const Scalar, Node>& values,
                                           Combine combine, const execution_space& exec) const {
  Detail::guarded(*map_.map()->getComm(), [&] {
    plan_->requireCount(values.size());
    const auto [targets, shared] = open(b, combine, exec);
    plan_->sumAll(exec, values.data(), targets, combine);
    shared->addToOwners(exec, targets.values);
    orderAfter(execution_space(), exec);
  });
}

template <class Scalar, class LO, class GO, class Node>
CooBatches<Scalar, Node> CooVector<Scalar, LO, GO, Node>::inBatches(vector_type& b, Combine combine,
                                                                    const execution_space& exec) const {
  return Detail::guarded(*map_.map()->getComm(), [&] {
    const auto [targets, shared] = open(b, combine, exec);
    if (combine == Combine::Replace)
      Detail::VectorKernels<Scalar, Node>::fill(exec, targets.ownEntries, targets.values, 0);
    return CooBatches<Scalar, Node>(plan_, map_.map()->getComm(), exec, targets, [shared = shared, exec, &b] {
      shared->addToOwners(exec, Detail::writable(b));
      orderAfter(execution_space(), exec);
    });
  });
}

#define HEDRA_INSTANCE(LO, GO, N) template class Coo<LO, GO, N>;
HEDRA_INSTANTIATE_LGN
#undef HEDRA_INSTANCE
#define HEDRA_INSTANCE(S, N) template class CooBatches<S, N>;
HEDRA_INSTANTIATE_SN
#undef HEDRA_INSTANCE
#define HEDRA_INSTANCE(S, LO, GO, N)                                                                               \
  template class CooVector<S, LO, GO, N>;                                                                          \
  template void Coo<LO, GO, N>::fill(FixedMatrix<S, LO, GO, N>&, const DeviceSpan<const S, N>&, Combine,           \
                                     const execution_space&) const;                                                \
  template CooBatches<S, N> Coo<LO, GO, N>::inBatches(FixedMatrix<S, LO, GO, N>&, Combine, const execution_space&) \
      const;
HEDRA_INSTANTIATE_SLGN
#undef HEDRA_INSTANCE

}  // namespace Hedra
