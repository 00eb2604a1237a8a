#pragma once
// What all copies of a FixedGraph, and all matrices on it, share.

#include <optional>

#include "detail/Hedra_Bands.hpp"
#include "detail/Hedra_ColumnSpace.hpp"
#include "detail/Hedra_SharedRows.hpp"

namespace Hedra::Detail {

template <class LO, class GO, class Node>
class GraphState {
 public:
  using Graph = Tpetra::CrsGraph<LO, GO, Node>;

  // Collective. Without shared rows, each rank may fill only its own.
  GraphState(RCP<const Graph> graph, std::shared_ptr<ColumnSpace<LO, GO, Node>> space,
             std::shared_ptr<SharedRows<LO, GO, Node>> shared = nullptr);

  const Comm& comm() const { return *comm_; }
  int rows() const { return localSize(*crs->getRowMap()); }
  std::size_t entries() const { return finder.ownEntries; }

  // For each column, its entries as (place among all entries) * 2^rowBits() + row. Made on first use.
  const Groups<std::uint64_t, Node>& transposed();
  unsigned rowBits() const { return std::ilogb(rows() + 1.0) + 1; }

  // Of the columns, with tiles as the parts. A row of a shared tile has ascending columns. Made on first use.
  const std::vector<Band>& bands();

  const RCP<const Graph> crs;
  const std::shared_ptr<ColumnSpace<LO, GO, Node>> columns;
  const std::shared_ptr<SharedRows<LO, GO, Node>> sharedRows;
  const bool rowMapIsDomainMap, ownRows;  // the second as in holdsOwnRows()
  // It points into the graph's arrays. A view of them would make Tpetra refuse access on the host.
  const EntryFinder<LO, GO, Node> finder;
  const GraphAnalysis<Node> analysis;

 private:
  RCP<const Comm> comm_;
  Groups<std::uint64_t, Node> transposed_;
  std::optional<std::vector<Band>> bands_;
};

}  // namespace Hedra::Detail
