#include "Hedra_MatrixMarket.hpp"

#include "Hedra_Coo.hpp"
#include "detail/Hedra_Instantiate.hpp"
#include "detail/Hedra_MarketParser.hpp"

namespace Hedra {
namespace Detail {
namespace {

// Sends each entry to the rank that owns its row, so that COO assembly finds them all at home.
template <class Map>
void sendToOwners(const Map& rowMap, std::vector<MarketEntry>& entries) {
  const Comm& comm = *rowMap.getComm();
  if (comm.getSize() == 1) return;
  const std::int64_t mine = localSize(rowMap);
  std::vector<std::int64_t> ends(comm.getSize());
  Teuchos::gatherAll(comm, 1, &mine, comm.getSize(), ends.data());
  std::partial_sum(ends.begin(), ends.end(), ends.begin());
  std::vector<int> owners(entries.size());
  std::transform(entries.begin(), entries.end(), owners.begin(), [&](const MarketEntry& entry) {
    return static_cast<int>(std::upper_bound(ends.begin(), ends.end(), entry.row) - ends.begin());
  });
  const std::vector<std::size_t> order = orderOf(owners);
  entries = picked(entries, order);
  entries = Routes(rowMap.getComm(), picked(owners, order)).deliver(entries);
}

template <class T, class Node, class Part>
DeviceArray<T, Node> partOnDevice(const std::vector<MarketEntry>& entries, const Part& part) {
  const auto device = uninitialised<T, Node>("Hedra::file entries", entries.size());
  const auto host = Kokkos::create_mirror_view(device);
  for (std::size_t k = 0; k < entries.size(); ++k) host(k) = static_cast<T>(part(entries[k]));
  Kokkos::deep_copy(device, host);
  return device;
}

}  // namespace
}  // namespace Detail

template <class Scalar, class LO, class GO, class Node>
FixedMatrix<Scalar, LO, GO, Node> readMatrix(const std::string& path, const RCP<const Comm>& comm,
                                             const ReadProgress& progress) {
  using namespace Detail;
  using Map = Tpetra::Map<LO, GO, Node>;
  return setUp("Hedra::readMatrix", *nonNull(comm, "a communicator"), [&] {
    MarketContent content = parseMarket(path, *comm, std::numeric_limits<Scalar>::max(), progress);
    const RCP<const Map> rowMap = Teuchos::rcp(new Map(content.rows, 0, comm));
    const RCP<const Map> domainMap =
        content.columns == content.rows ? rowMap : Teuchos::rcp(new const Map(content.columns, 0, comm));
    sendToOwners(*rowMap, content.entries);
    const auto rows = partOnDevice<GO, Node>(content.entries, std::mem_fn(&MarketEntry::row));
    const auto columns = partOnDevice<GO, Node>(content.entries, std::mem_fn(&MarketEntry::column));
    const auto values =
        partOnDevice<Scalar, Node>(std::exchange(content.entries, {}), std::mem_fn(&MarketEntry::value));
    const Coo<LO, GO, Node> list(rowMap, rows, columns, domainMap);
    FixedMatrix<Scalar, LO, GO, Node> A(list.graph());
    list.fill(A, values);
    return A;
  });
}

template <class Scalar, class LO, class GO, class Node>
Tpetra::MultiVector<Scalar, LO, GO, Node> readVectors(const std::string& path,
                                                      const RCP<const Tpetra::Map<LO, GO, Node>>& map) {
  using namespace Detail;
  return setUp("Hedra::readVectors", *nonNull(map, "a map")->getComm(), [&] {
    constexpr std::int64_t mostVectors = 1024;
    const MarketContent content = parseMarket(path, *map->getComm(), std::numeric_limits<Scalar>::max(), {});
    if (static_cast<Tpetra::global_size_t>(content.rows) != map->getGlobalNumElements() || content.columns < 1 ||
        content.columns > mostVectors) {
      throw Error(text(path, ": its size line says ", content.rows, " by ", content.columns, ", but ",
                       map->getGlobalNumElements(), " rows are needed, with a column for each of 1 to ", mostVectors,
                       " vectors."));
    }
    std::vector<std::vector<MarketEntry>> byColumn(content.columns);
    for (const MarketEntry& entry : content.entries) byColumn[entry.column].push_back(entry);
    using Map = Tpetra::Map<LO, GO, Node>;
    const auto& comm = map->getComm();
    const bool replicated = !map->isDistributed() && comm->getSize() > 1;
    const GO first = hasGaps(*map) ? 0 : map->getMinAllGlobalIndex();
    RCP<const Map> inFile = map;
    if (replicated || hasGaps(*map))
      inFile =
          Teuchos::rcp(new Map(content.rows, replicated && comm->getRank() > 0 ? 0 : localSize(*map), first, comm));
    Tpetra::MultiVector<Scalar, LO, GO, Node> X(inFile, content.columns);
    for (std::size_t j = 0; j < byColumn.size(); ++j) {
      const CooVector<Scalar, LO, GO, Node> list(
          inFile, partOnDevice<GO, Node>(byColumn[j], [&](const MarketEntry& e) { return first + e.row; }));
      list.fill(*X.getVectorNonConst(j), partOnDevice<Scalar, Node>(byColumn[j], std::mem_fn(&MarketEntry::value)));
    }
    if (replicated) {
      const auto everywhere =
          hasGaps(*map) ? Teuchos::rcp(new const Map(content.rows, 0, comm, Tpetra::LocallyReplicated)) : map;
      Tpetra::MultiVector<Scalar, LO, GO, Node> copies(everywhere, content.columns);
      copies.doImport(X, Tpetra::Import<LO, GO, Node>(inFile, everywhere), Tpetra::INSERT);
      X = copies;
    }
    X.replaceMap(map);
    return X;
  });
}

#define HEDRA_INSTANCE(S, LO, GO, N)                                                                              \
  template FixedMatrix<S, LO, GO, N> readMatrix(const std::string&, const RCP<const Comm>&, const ReadProgress&); \
  template Tpetra::MultiVector<S, LO, GO, N> readVectors(const std::string&, const RCP<const Tpetra::Map<LO, GO, N>>&);
HEDRA_INSTANTIATE_SLGN
#undef HEDRA_INSTANCE

}  // namespace Hedra
