#pragma once
// Hands a sweep pass (see Hedra_SweepPasses.hpp) products that are formed row by row on a GPU, and a block of rows at a
// time on a CPU, where that vectorises. `Product` has product(i) for the one and onCpu(begin, rows, sums) for the
// other.

#include "detail/Hedra_Pointwise.hpp"
#include "detail/Hedra_SweepPasses.hpp"

namespace Hedra::Detail {

// A block's sums stay in a CPU's cache while the operands stream by.
inline constexpr int cpuBlock = 4096;

// Calls visit(begin, rows) for each block of a share of them.
template <class Visit>
KOKKOS_FORCEINLINE_FUNCTION void forBlocks(Share share, int length, const Visit& visit) {
  for (int b = share.begin; b < share.end; ++b) visit(b * cpuBlock, smaller(+cpuBlock, length - b * cpuBlock));
}

template <class Product>
struct RowProducts : TraversalBase {
  static constexpr int teamsPerMultiprocessor = Product::teamsPerMultiprocessor, piecesEach = 1;
  Product product;
  int length;

  template <class Team, class Pass>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(const Team& team, Share share, const Pass& pass,
                                              typename Pass::Totals& totals) const {
    if constexpr (Team::size == 1) {
      typename Pass::Scalar sums[cpuBlock];
      forBlocks(share, length, [&](int begin, int rows) {
        product.onCpu(begin, rows, sums);
        runOnCpu(WithProducts<Pass>{pass, sums, static_cast<std::size_t>(begin)}, 0, rows, Itself{}, totals);
      });
    } else {
      HEDRA_ROLLED
      for (int piece = share.begin; piece < share.end && team.thread < length - piece * Team::size; ++piece) {
        const int i = piece * Team::size + team.thread;
        const auto loaded = pass.load(i);
        Pass::accumulate(totals, pass.store(i, loaded, product(i)));
      }
    }
  }
};

// Collective over comm if the pass has sums and comm is not null.
template <class Node, class Product, class Pass>
void sweepRows(const char* label, const typename Node::execution_space& exec, const Comm* comm, int length,
               const Product& product, const Pass& pass) {
  const int pieces = divideUp(length, isGpu<typename Node::execution_space> ? gpuTeamSize : cpuBlock);
  runPass<Node>(label, exec, comm, RowProducts<Product>{{{}, pieces}, product, length}, pass);
}

}  // namespace Hedra::Detail
