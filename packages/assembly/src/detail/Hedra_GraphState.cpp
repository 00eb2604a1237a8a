#include "detail/Hedra_GraphState.hpp"

#include "detail/Hedra_CrsRows.hpp"
#include "detail/Hedra_Instantiate.hpp"

namespace Hedra::Detail {
namespace {

template <class LO, class GO, class Node>
EntryFinder<LO, GO, Node> finderOf(const Tpetra::CrsGraph<LO, GO, Node>& graph, bool rowIsColumn,
                                   SharedGraph<GO> shared) {
  const auto local = graph.getLocalGraphDevice();
  const int rows = localSize(*graph.getRowMap());
  const auto entries = static_cast<std::int64_t>(rows == 0 ? 0 : valueAt(local.row_map, rows));
  return {local.row_map.data(),
          local.entries.data(),
          entries,
          {graph.getRowMap()->getLocalMap(), graph.getColMap()->getLocalMap(), rowIsColumn},
          shared};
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
      finder(finderOf(*crs, rowMapIsDomainMap && columns->owned() == rows(), sharedRows->graph())),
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
const std::vector<ColumnBand>& GraphState<LO, GO, Node>::bands() {
  using Exec = typename Node::execution_space;
  if (!bands_) {
    bands_ = isGpu<Exec> ? std::vector<ColumnBand>()
                         : columnBands(analysis.view(), analysis.tiles(), entries(), Pieces(Exec(), columns->size()));
  }
  return *bands_;
}

#define HEDRA_INSTANCE(LO, GO, N) template class GraphState<LO, GO, N>;
HEDRA_INSTANTIATE_LGN
#undef HEDRA_INSTANCE

}  // namespace Hedra::Detail
