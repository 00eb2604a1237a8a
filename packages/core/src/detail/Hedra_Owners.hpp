#pragma once
// Which rank owns a global index.

#include <vector>

#include "Hedra_Types.hpp"

namespace Hedra::Detail {

struct Place {
  int rank = -1;  // negative: nowhere
  int position = -1;
};

std::vector<int> ranksOf(const std::vector<Place>& places);

// Collective. For each wanted index, its place in `held` on the lowest rank that holds it. Indices meet on a rank
// chosen by their hash, because Tpetra's directory needs their whole range to fit a local ordinal on each rank.
std::vector<Place> lowestHolders(const RCP<const Comm>& comm, const std::vector<std::int64_t>& held,
                                 const std::vector<std::int64_t>& wanted);

template <class LO, class GO, class Node>
struct Owners {
  using Map = Tpetra::Map<LO, GO, Node>;

  static std::vector<GO> indicesOf(const Map& map);

  // Collective. Throws on all ranks if an index is not in the map; `what` and `mapName` word that error.
  static std::vector<Place> find(const Map& map, const std::vector<GO>& indices, const char* what, const char* mapName);

  // Collective. Throws on all ranks if an index is in the map twice.
  static void requireOneToOne(const RCP<const Map>& map, const char* mapName);

  // Collective. The map with these indices on this rank; a contiguous one if they allow it.
  static RCP<const Map> mapOf(const std::vector<GO>& indices, const RCP<const Comm>& comm);
};

}  // namespace Hedra::Detail
