#include "detail/Hedra_Owners.hpp"

#include "detail/Hedra_Instantiate.hpp"
#include "detail/Hedra_Routes.hpp"
#include "detail/Hedra_Versions.hpp"

namespace Hedra::Detail {
namespace {

// Indices on their way to the ranks where they meet.
struct Meeting {
  Meeting(const RCP<const Comm>& comm, const std::vector<std::int64_t>& indices) {
    std::vector<int> ranks;
    ranks.reserve(indices.size());
    for (const std::int64_t index : indices) {
      ranks.push_back(
          static_cast<int>((static_cast<std::uint64_t>(index) * 0x9E3779B97F4A7C15ULL >> 33U) % comm->getSize()));
    }
    order = orderOf(ranks);
    routes = Routes(comm, picked(ranks, order));
    arrived = routes.deliver(picked(indices, order));
  }

  std::vector<std::size_t> order;
  Routes routes;
  std::vector<std::int64_t> arrived;
};

}  // namespace

std::vector<int> ranksOf(const std::vector<Place>& places) {
  std::vector<int> ranks(places.size());
  std::transform(places.begin(), places.end(), ranks.begin(), [](Place place) { return place.rank; });
  return ranks;
}

std::vector<Place> lowestHolders(const RCP<const Comm>& comm, const std::vector<std::int64_t>& held,
                                 const std::vector<std::int64_t>& wanted) {
  const Meeting holders(comm, held), seekers(comm, wanted);
  const std::vector<std::size_t> positions = holders.routes.deliver(holders.order), byIndex = orderOf(holders.arrived);
  const std::vector<std::int64_t> known = picked(holders.arrived, byIndex);
  const std::vector<int> ranks = holders.routes.senders();

  std::vector<Place> answers(seekers.arrived.size());
  for (std::size_t q = 0; q < answers.size(); ++q) {
    const auto found = std::lower_bound(known.begin(), known.end(), seekers.arrived[q]);
    if (found == known.end() || *found != seekers.arrived[q]) continue;
    const std::size_t holder = byIndex[found - known.begin()];
    answers[q] = {ranks[holder], static_cast<int>(positions[holder])};
  }
  answers = seekers.routes.reversed().deliver(answers);
  std::vector<Place> places(wanted.size());
  for (std::size_t k = 0; k < places.size(); ++k) places[seekers.order[k]] = answers[k];
  return places;
}

template <class LO, class GO, class Node>
std::vector<GO> Owners<LO, GO, Node>::indicesOf(const Map& map) {
  std::vector<GO> indices(localSize(map));
  for (int i = 0; i < localSize(map); ++i) indices[i] = map.getGlobalElement(i);
  return indices;
}

template <class LO, class GO, class Node>
std::vector<Place> Owners<LO, GO, Node>::find(const Map& map, const std::vector<GO>& indices, const char* what,
                                              const char* mapName) {
  const Comm& comm = *map.getComm();
  std::vector<Place> places(indices.size());
  std::vector<std::size_t> elsewhere;
  for (std::size_t i = 0; i < indices.size(); ++i) {
    places[i] = {comm.getRank(), map.getLocalElement(indices[i])};
    if (places[i].position < 0) elsewhere.push_back(i);
  }
  if (!onAnyRank(comm, !elsewhere.empty())) return places;

  const std::vector<GO> wanted = picked(indices, elsewhere);
  std::vector<Place> found(wanted.size());
  if (map.isDistributed() && map.isContiguous()) {
    std::vector<int> ranks(wanted.size()), positions(wanted.size());
    map.getRemoteIndexList(Teuchos::arrayViewFromVector(wanted), Teuchos::arrayViewFromVector(ranks),
                           Teuchos::arrayViewFromVector(positions));
    for (std::size_t k = 0; k < wanted.size(); ++k) found[k] = {ranks[k], positions[k]};
  } else if (map.isDistributed()) {
    const std::vector<GO> held = indicesOf(map);
    found = lowestHolders(map.getComm(), {held.begin(), held.end()}, {wanted.begin(), wanted.end()});
  }
  std::string problem;
  for (std::size_t k = 0; k < wanted.size(); ++k) {
    places[elsewhere[k]] = found[k];
    if (found[k].rank >= 0 || !problem.empty()) continue;
    problem = text("Rank ", comm.getRank(), " names ", what, " ", wanted[k], ", which is not in ", mapName, " (",
                   map.getGlobalNumElements(), " indices from ", map.getMinAllGlobalIndex(), " to ",
                   map.getMaxAllGlobalIndex(), "). Check the indices, and whether they count from 0 or 1.");
  }
  raiseTogether(comm, problem);
  return places;
}

template <class LO, class GO, class Node>
void Owners<LO, GO, Node>::requireOneToOne(const RCP<const Map>& map, const char* mapName) {
  const Comm& comm = *map->getComm();
  if (map->isContiguous() && (map->isDistributed() || comm.getSize() == 1)) return;
  const std::vector<GO> indices = indicesOf(*map);
  const std::vector<std::int64_t> held(indices.begin(), indices.end());
  const std::vector<Place> first = lowestHolders(map->getComm(), held, held);
  std::string problem;
  for (int i = 0; i < static_cast<int>(held.size()) && problem.empty(); ++i) {
    if (first[i].rank == comm.getRank() && first[i].position == i) continue;
    problem = text("Each index of ", mapName, " must have one owner, but ", held[i], " is on rank ", first[i].rank,
                   " and again on rank ", comm.getRank(), ". Tpetra::createOneToOne makes such a map.");
  }
  raiseTogether(comm, problem);
}

template <class LO, class GO, class Node>
auto Owners<LO, GO, Node>::mapOf(const std::vector<GO>& indices, const RCP<const Comm>& comm) -> RCP<const Map> {
  const auto unknown = Teuchos::OrdinalTraits<Tpetra::global_size_t>::invalid();
  const auto count = static_cast<GO>(indices.size());
  const GO least =
      reduced(*comm, Teuchos::REDUCE_MIN,
              count == 0 ? std::numeric_limits<GO>::max() : *std::min_element(indices.begin(), indices.end()));
  const GO base = least == std::numeric_limits<GO>::max() ? 0 : least;
  GO end = 0;
  Teuchos::scan(*comm, Teuchos::REDUCE_SUM, count, Teuchos::outArg(end));
  GO next = base + end - count;
  if (onAnyRank(*comm, !std::all_of(indices.begin(), indices.end(), [&](GO index) { return index == next++; }))) {
    return Teuchos::rcp(new Map(unknown, Teuchos::arrayViewFromVector(indices), base, comm));
  }
  return Teuchos::rcp(new Map(unknown, indices.size(), base, comm));
}

#define HEDRA_INSTANCE(LO, GO, N) template struct Owners<LO, GO, N>;
HEDRA_INSTANTIATE_LGN
#undef HEDRA_INSTANCE

}  // namespace Hedra::Detail
