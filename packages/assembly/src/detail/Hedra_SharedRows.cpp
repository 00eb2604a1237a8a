#include "detail/Hedra_SharedRows.hpp"

#include "detail/Hedra_Instantiate.hpp"

namespace Hedra::Detail {

template <class LO, class GO, class Node>
SharedRows<LO, GO, Node>::SharedRows(const Tpetra::Map<LO, GO, Node>& rowMap, std::vector<GlobalEntry<GO>> entries) {
  sortAndMerge(entries);
  std::vector<GO> rows, columns;
  std::vector<std::size_t> offsets, rowOfEntry;
  for (const auto& [row, column] : entries) {
    if (rows.empty() || rows.back() != row) {
      rows.push_back(row);
      offsets.push_back(columns.size());
    }
    rowOfEntry.push_back(rows.size() - 1);
    columns.push_back(column);
  }
  offsets.push_back(columns.size());

  const std::vector<Place> places = Owners<LO, GO, Node>::find(rowMap, rows, "row", "the row map");
  const std::vector<int> owners = picked(ranksOf(places), rowOfEntry);
  const std::vector<std::size_t> byOwner = orderOf(owners);
  routes_ = Routes(rowMap.getComm(), picked(owners, byOwner));
  arriving_ = routes_.deliver(picked(entries, byOwner));
  rowPlan_ = std::make_shared<HaloPlan<Node>>(rowMap.getComm(), places);
  rows_ = toDevice<Node>("Hedra::shared rows", rows);
  columns_ = toDevice<Node>("Hedra::shared columns", columns);
  offsets_ = toDevice<Node>("Hedra::shared offsets", offsets);
  sendOrder_ = toDevice<Node>("Hedra::shared send order", byOwner);
}

template <class LO, class GO, class Node>
void SharedRows<LO, GO, Node>::connect(const EntryFinder<LO, GO, Node>& finder) {
  const auto arriving = toDevice<Node>("Hedra::arriving entries", std::exchange(arriving_, {}));
  const auto places = uninitialised<std::int64_t, Node>("Hedra::arriving places", arriving.size());
  Kokkos::parallel_for(
      "Hedra::place arriving entries", Range<Node>(0, arriving.size()),
      KOKKOS_LAMBDA(std::int64_t i) { places(i) = finder.global(arriving(i).row, arriving(i).column); });
  intoValues_ = Scatter<Node>(toHost(places));
}

template <class LO, class GO, class Node>
template <class Scalar>
SharedRows<LO, GO, Node>::Values<Scalar>::Values(const SharedRows& rows)
    : rows_(rows), entries_("Hedra::shared values", rows.entries()), channel_(rows.routes_), loads_(rows.rowPlan_) {}

template <class LO, class GO, class Node>
template <class Scalar>
void SharedRows<LO, GO, Node>::Values<Scalar>::zero(const Exec& exec) const {
  VectorKernels<Scalar, Node>::fill(exec, entries_.size(), entries(), 0);
  VectorKernels<Scalar, Node>::fill(exec, loads_.plan().ghosts(), loads(), 0);
}

template <class LO, class GO, class Node>
template <class Scalar>
void SharedRows<LO, GO, Node>::Values<Scalar>::send(const Exec& exec, Scalar* values, std::optional<Scalar*> b) {
  Scalar* outgoing = channel_.outgoing();
  const Scalar* shared = entries();
  const std::size_t* order = rows_.sendOrder_.data();
  forEach<Node>(
      "Hedra::pack", exec, static_cast<int>(entries_.size()), KOKKOS_LAMBDA(int i) { outgoing[i] = shared[order[i]]; });
  channel_.start(exec);
  if (b) loads_.addToOwners(exec, *b);
  channel_.finish();
  rows_.intoValues_.add(exec, channel_.incoming(), values);
}

#define HEDRA_INSTANCE(LO, GO, N) template class SharedRows<LO, GO, N>;
HEDRA_INSTANTIATE_LGN
#undef HEDRA_INSTANCE
#define HEDRA_INSTANCE(S, LO, GO, N) template class SharedRows<LO, GO, N>::Values<S>;
HEDRA_INSTANTIATE_SLGN
#undef HEDRA_INSTANCE

}  // namespace Hedra::Detail
