#include "detail/Hedra_ColumnSpace.hpp"

#include <atomic>

#include "detail/Hedra_Instantiate.hpp"

namespace Hedra::Detail {

Origin newOrigin() {
  static std::atomic<unsigned> last{0};
  return Origin{++last};
}

template <class LO, class GO, class Node>
ColumnSpace<LO, GO, Node>::ColumnSpace(const RCP<const Map>& domainMap, std::vector<GO> ghosts)
    : domain_(domainMap, "the domain map"), columnMap_(domainMap), owned_(localSize(*domainMap)) {
  const auto& comm = domainMap->getComm();
  std::vector<Place> places = Owners<LO, GO, Node>::find(*domainMap, ghosts, "column", "the domain map");
  const std::vector<std::size_t> byOwner = orderOf(ranksOf(places));
  places = picked(places, byOwner);
  ghosts = picked(ghosts, byOwner);
  ghostOwners_ = ranksOf(places);
  haloPlan_ = std::make_shared<HaloPlan<Node>>(comm, places);
  if (!onAnyRank(*comm, !ghosts.empty())) return;
  std::vector<GO> columns = Owners<LO, GO, Node>::indicesOf(*domainMap);
  columns.insert(columns.end(), ghosts.begin(), ghosts.end());
  columnMap_ = Teuchos::rcp(new Map(Teuchos::OrdinalTraits<Tpetra::global_size_t>::invalid(),
                                    Teuchos::arrayViewFromVector(columns), domainMap->getIndexBase(), comm));
}

template <class LO, class GO, class Node>
ColumnSpace<LO, GO, Node>::ColumnSpace(const Tpetra::CrsGraph<LO, GO, Node>& graph)
    : domain_(graph.getDomainMap(), "the domain map"),
      columnMap_(graph.getColMap()),
      owned_(graph.getImporter().is_null() ? size() : static_cast<int>(graph.getImporter()->getNumSameIDs())) {
  std::vector<GO> ghosts;
  for (int c = owned_; c < size(); ++c) ghosts.push_back(columnMap_->getGlobalElement(c));
  haloPlan_ = std::make_shared<HaloPlan<Node>>(
      graph.getComm(), Owners<LO, GO, Node>::find(*domainMap(), ghosts, "column", "the domain map"));
}

template <class LO, class GO, class Node>
auto ColumnSpace<LO, GO, Node>::makeGraph(const RCP<const Map>& rowMap, const Groups<int, Node>& rows) const
    -> RCP<const Tpetra::CrsGraph<LO, GO, Node>> {
  using Graph = Tpetra::CrsGraph<LO, GO, Node>;
  RCP<const typename Graph::import_type> importer;
  if (columnMap_.get() != domainMap().get()) {
    Teuchos::Array<int> owners(ghostOwners_);
    importer = Teuchos::rcp(new typename Graph::import_type(domainMap(), columnMap_, owners));
  }
  return Teuchos::rcp(new GraphAccess<Graph>(typename Graph::local_graph_device_type(rows.items, rows.offsets), rowMap,
                                             columnMap_, domainMap(), rowMap, importer, Teuchos::null));
}

template <class LO, class GO, class Node>
template <class Scalar>
struct ColumnSpace<LO, GO, Node>::ReaderOf final : Reader {
  explicit ReaderOf(const std::shared_ptr<const HaloPlan<Node>>& plan) : halo(plan) {}

  void refresh(const Exec& exec) override {
    if (this->lease.use_count() == 1) x.reset();
    if (x) halo.exchange(exec, readable(*x));
  }

  Halo<Scalar, Node> halo;
  std::optional<Tpetra::Vector<Scalar, LO, GO, Node>> x;
};

template <class LO, class GO, class Node>
template <class Scalar>
Ghosted<Scalar> ColumnSpace<LO, GO, Node>::ghosted(const Tpetra::Vector<Scalar, LO, GO, Node>& x, bool rowIsEntry) {
  return guarded(*domainMap()->getComm(), [&] {
    domain_.require(x.getMap(), "In ghosted(x), x");
    auto idle = std::find_if(readers_.begin(), readers_.end(), [](const auto& reader) {
      return reader->lease.use_count() == 1 && dynamic_cast<ReaderOf<Scalar>*>(reader.get()) != nullptr;
    });
    if (idle == readers_.end()) idle = readers_.insert(idle, std::make_unique<ReaderOf<Scalar>>(haloPlan_));
    auto& reader = static_cast<ReaderOf<Scalar>&>(**idle);
    Ghosted<Scalar> ghosted({readable(x), reader.halo.ghosts(), owned_}, origin_, rowIsEntry, reader.lease);
    reader.x.emplace(x);
    reader.refresh({});
    return ghosted;
  });
}

template <class LO, class GO, class Node>
void ColumnSpace<LO, GO, Node>::refreshReaders(const Exec& exec) {
  for (const auto& reader : readers_) reader->refresh(exec);
}

#define HEDRA_INSTANCE(LO, GO, N) template class ColumnSpace<LO, GO, N>;
HEDRA_INSTANTIATE_LGN
#undef HEDRA_INSTANCE
#define HEDRA_INSTANCE(S, LO, GO, N) \
  template Ghosted<S> ColumnSpace<LO, GO, N>::ghosted(const Tpetra::Vector<S, LO, GO, N>&, bool);
HEDRA_INSTANTIATE_SLGN
#undef HEDRA_INSTANCE

}  // namespace Hedra::Detail
