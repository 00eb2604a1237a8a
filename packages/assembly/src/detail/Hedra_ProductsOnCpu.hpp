#pragma once
// A CPU thread's products of a tile's rows with a vector.

#include "detail/Hedra_Halo.hpp"
#include "detail/Hedra_Tiles.hpp"

namespace Hedra::Detail {

// `values` are the tile's, and each of its rows gets one of the sums.
template <class Scalar>
void tileTimes(const Tiles& graph, const Tile& tile, const Scalar* values, const Operand<Scalar>& x, Scalar* sums);

}  // namespace Hedra::Detail
