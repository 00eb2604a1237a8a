#pragma once
// The two passes over a Krylov basis, each of which reads it once.

#include "detail/Hedra_BasisOnCpu.hpp"
#include "detail/Hedra_RowProducts.hpp"

namespace Hedra::Detail {

// For up to `width` basis vectors v: the products v.w and v.last, side by side.
template <class Scalar, int width>
struct ProductsWithBasis : PassBase<Scalar, 2 * width> {
  using Totals = Sums<Scalar, 2 * width>;
  const Scalar *v[width], *w, *last;
  Scalar* products;
  int count;

  KOKKOS_FORCEINLINE_FUNCTION ProductsWithBasis(const Scalar* const* basis, int vectors, int first, int most,
                                                Scalar* out)
      : v{},
        w(basis[vectors]),
        last(basis[vectors - 1]),
        products(out + 2 * first),
        count(smaller(most, vectors - first)) {
    HEDRA_UNROLL
    for (int u = 0; u < width; ++u) v[u] = basis[first + smaller(u, count - 1)];
  }

  // Rows i and i + gpuTeamSize, as far as they exist.
  KOKKOS_FORCEINLINE_FUNCTION void addTwoRows(int i, int length, Totals& totals) const {
    Scalar a[2], b[2], held[2][width];
    HEDRA_UNROLL
    for (int r = 0; r < 2; ++r) {
      const bool exists = r * gpuTeamSize < length - i;
      a[r] = exists ? w[i + r * gpuTeamSize] : 0;
      b[r] = exists ? last[i + r * gpuTeamSize] : 0;
      HEDRA_UNROLL
      for (int u = 0; u < width; ++u) held[r][u] = exists && u < count ? v[u][i + r * gpuTeamSize] : 0;
    }
    HEDRA_UNROLL
    for (int k = 0; k < 2 * width; ++k) {
      totals[2 * (k / 2)] += held[k % 2][k / 2] * a[k % 2];
      totals[2 * (k / 2) + 1] += held[k % 2][k / 2] * b[k % 2];
    }
  }

  KOKKOS_FUNCTION void finish(const Totals& totals) const {
    HEDRA_UNROLL
    for (int n = 0; n < 2 * width; ++n) {
      if (n < 2 * count) products[n] = totals[n];
    }
  }
};

// The products of basis vectors 0, ..., vectors - 1 with vector number `vectors` and with the one before it. They are
// taken in groups, each a reduction of its own. A GPU runs the groups side by side, so those two come from its cache.
template <class Scalar, bool onGpu>
struct BasisProducts {
  static constexpr int teamsPerMultiprocessor = 4, width = onGpu ? 8 : cpuBasisWidth;
  static constexpr int pieceRows = onGpu ? 2 * gpuTeamSize : cpuBlock;
  using Group = ProductsWithBasis<Scalar, width>;

  template <class Exec>
  BasisProducts(const Exec& exec, const Scalar* const* table, int count, int rows, const int* flag, Scalar* out,
                const Partials<Scalar>& room)
      : basis(table),
        vectors(count),
        groups(divideUp(count, +width)),
        length(rows),
        pieces(exec, divideUp(rows, +pieceRows), 8, room.mostTeams(Group::sums, groups)),
        stopped(flag),
        products(out),
        partials(room) {
    partials.teams = std::max(pieces.teams(), 1);
  }

  int teams() const { return partials.teams * (onGpu ? groups : 1); }

  template <class Team>
  KOKKOS_FUNCTION void operator()(const Team& team) const {
    if (*stopped != 0) return;
    if constexpr (Team::size == 1) {
      auto* totals = reinterpret_cast<typename Group::Totals*>(static_cast<char*>(team.scratch) + cpuCacheLine);
      for (int g = 0; g < groups; ++g) totals[g] = Group::nothing();
#if !HEDRA_ON_GPU
      forBlocks(pieces.of(team.index), length, [&](int begin, int rows) {
        for (int g = 0; g < groups; ++g) {
          const Group mine = group(g);
          addBasisProducts(mine.v, mine.count, mine.w, mine.last, begin, rows, totals[g].of);
        }
      });
#endif
      for (int g = 0; g < groups; ++g) partials.part(g, groups).contribute(team, group(g), totals[g]);
    } else {
      const int g = team.index % groups, place = team.index / groups;
      const Group mine = group(g);
      const Share share = pieces.of(place);
      auto totals = Group::nothing();
      HEDRA_ROLLED
      for (int piece = share.begin; piece < share.end; ++piece)
        mine.addTwoRows((pieces.count - 1 - piece) * pieceRows + team.thread, length, totals);
      Partials<Scalar> room = partials.part(g, groups);
      room.first = place - team.index;
      room.contribute(team, mine, totals);
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION Group group(int g) const {
    const int each = divideUp(vectors, groups);
    return Group(basis, vectors, g * each, each, products);
  }

  const Scalar* const* basis;
  int vectors, groups, length;
  Pieces pieces;
  const int* stopped;
  Scalar* products;
  Partials<Scalar> partials;
};

// The rows of a combination of basis vectors, for sweepRows().
template <class Scalar>
struct BasisCombination {
  static constexpr int teamsPerMultiprocessor = 9;
  const Scalar* const* basis;
  const Scalar* coefficients;
  int vectors;

  KOKKOS_FORCEINLINE_FUNCTION Scalar operator()(int i) const {
    constexpr int inFlight = 8;
    Scalar sum = 0;
    HEDRA_ROLLED
    for (int k = 0; k < vectors; k += inFlight) {
      Scalar held[inFlight];
      HEDRA_UNROLL
      for (int u = 0; u < inFlight; ++u) held[u] = k + u < vectors ? basis[k + u][i] : 0;
      HEDRA_UNROLL
      for (int u = 0; u < inFlight; ++u) sum += k + u < vectors ? coefficients[k + u] * held[u] : 0;
    }
    return sum;
  }

  KOKKOS_FUNCTION void onCpu([[maybe_unused]] int begin, [[maybe_unused]] int rows,
                             [[maybe_unused]] Scalar* sums) const {
#if !HEDRA_ON_GPU
    combineBasis(basis, coefficients, vectors, begin, rows, sums);
#endif
  }
};

}  // namespace Hedra::Detail
