#pragma once
// Many sweeps of a small matrix in one kernel. Each team holds one tile in its scratch memory throughout.

#include "detail/Hedra_CgPasses.hpp"
#include "detail/Hedra_CudaLockstep.hpp"
#include "detail/Hedra_StoredProducts.hpp"

namespace Hedra::Detail {

template <class ScalarType>
struct HeldTiles : CgBatch<ScalarType> {
  using Scalar = ScalarType;
  static constexpr int teamsPerMultiprocessor = StoredProducts<Scalar>::teamsPerMultiprocessor;
  StoredProducts<Scalar> products;

  template <class Team, class Teams>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(const Team& team, Teams& all, CgState<Scalar>& now) const {
    const Tile tile = products.graph.tiles[team.index];
    const auto staged = products.begin(team, tile);
    const bool hasRow = team.thread < tile.rows;
    CgBatch<Scalar>::operator()(all, now, hasRow, tile.firstRow + (hasRow ? team.thread : 0), [&] {
      return products.onGpu(team, tile, staged, Operand<Scalar>{this->z, nullptr, INT_MAX}, 0);
    });
  }
};

// For a matrix on one rank. Returns false, and does nothing, unless all tiles fit a GPU at once and stand alone.
template <class Scalar, class Node>
bool runOnHeldTiles(const char* label, const GraphAnalysis<Node>& analysis, const Scalar* values,
                    const CgBatch<Scalar>& batch) {
  if (analysis.longRowEntries() != 0 || analysis.interiorTiles() != analysis.tiles()) return false;
  return launchInLockstep<Node>(label, analysis.tiles(), analysis.template productScratchBytes<Scalar>(),
                                HeldTiles<Scalar>{batch, {analysis, values, nullptr}});
}

}  // namespace Hedra::Detail
