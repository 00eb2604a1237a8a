#include "detail/Hedra_GraphState.hpp"

#include "detail/Hedra_CrsRows.hpp"
#include "detail/Hedra_Instantiate.hpp"

namespace Hedra::Detail {
namespace {

template <class LO, class GO, class Node>
EntryFinder<LO, GO, Node> finderOf(const Tpetra::CrsGraph<LO, GO, Node>& graph, bool rowIsColumn, Origin origin,
                                   SharedGraph<GO> shared) {
  const auto local = graph.getLocalGraphDevice();
  const int rows = localSize(*graph.getRowMap());
  const auto entries = static_cast<std::int64_t>(rows == 0 ? 0 : valueAt(local.row_map, rows));
  return {local.row_map.data(),
          local.entries.data(),
          entries,
          {graph.getRowMap()->getLocalMap(), graph.getColMap()->getLocalMap(), rowIsColumn, origin},
          shared};
}

TargetRange columnsOf(const Tiles& graph, const Tile& tile) {
  if (tile.entries == 0) return {0, 0, -1};
  const int* columns = graph.columns + tile.firstEntry;
  const auto [least, greatest] = std::minmax_element(columns, columns + tile.entries);
  return {tile.entries, *least, *greatest};
}

// Tpetra allows rows that do not.
bool rowsAscend(const Tiles& graph, const Tile& tile) {
  const int* columns = graph.columns + tile.firstEntry;
  for (int t = 0, start = 0; t < tile.rows; start = graph.end(tile, t++)) {
    if (!std::is_sorted(columns + start, columns + graph.end(tile, t))) return false;
  }
  return true;
}

}  // namespace

template <class LO, class GO, class Node>
GraphState<LO, GO, Node>::GraphState(RCP<const Graph> graph, std::shared_ptr<ColumnSpace<LO, GO, Node>> space,
                                     std::shared_ptr<SharedRows<LO, GO, Node>> shared)
    : crs(std::move(graph)),
      columns(std::move(space)),
      sharedRows(shared
                     ? std::move(shared)
                     : std::make_shared<SharedRows<LO, GO, Node>>(*crs->getRowMap(), std::vector<GlobalEntry<GO>>())),
      rowMapIsDomainMap(crs->getRowMap()->isSameAs(*crs->getDomainMap())),
      ownRows(holdsOwnRows(*crs)),
      finder(finderOf(*crs, rowMapIsDomainMap && columns->owned() == rows(), columns->origin(), sharedRows->graph())),
      analysis(finder.offsets, finder.columns, rows(), entries(), columns->owned()),
      comm_(crs->getComm()) {
  sharedRows->connect(finder);
}

template <class LO, class GO, class Node>
const Groups<std::uint64_t, Node>& GraphState<LO, GO, Node>::transposed() {
  if (transposed_.offsets.size() > 0) return transposed_;
  const std::size_t* offsets = finder.offsets;
  const int *indices = finder.columns, count = rows();
  const unsigned bits = rowBits();
  if (entries() >> (64 - bits) != 0)
    throw Error(text("A transposed apply takes fewer than 2^", 64 - bits, " entries on a rank with ", count, " rows."));
  transposed_ =
      group<std::uint64_t, Node>("Hedra::transposed graph", columns->size(), [=](GroupSink<std::uint64_t> sink) {
        Kokkos::parallel_for(
            "Hedra::transpose", Range<Node>(0, count), KOKKOS_LAMBDA(std::uint64_t r) {
              for (std::size_t k = offsets[r]; k < offsets[r + 1]; ++k) sink.put(indices[k], k << bits | r);
            });
      });
  return transposed_;
}

template <class LO, class GO, class Node>
const std::vector<Band>& GraphState<LO, GO, Node>::bands() {
  if (bands_) return *bands_;
  const Tiles graph = analysis.view();
  bands_ = bandsOf<typename Node::execution_space>(columns->size(), analysis.tiles(), entries(),
                                                   [&](int n) { return columnsOf(graph, graph.tiles[n]); });
  const auto cannotBeCut = [&](Band::Visit visit) {
    return visit.shared && !rowsAscend(graph, graph.tiles[visit.part]);
  };
  if (std::any_of(bands_->begin(), bands_->end(),
                  [&](const Band& band) { return std::any_of(band.visits.begin(), band.visits.end(), cannotBeCut); }))
    bands_->clear();
  return *bands_;
}

#define HEDRA_INSTANCE(LO, GO, N) template class GraphState<LO, GO, N>;
HEDRA_INSTANTIATE_LGN
#undef HEDRA_INSTANCE

}  // namespace Hedra::Detail
