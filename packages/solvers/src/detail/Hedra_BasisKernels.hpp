#pragma once
// The two passes over a Krylov basis, each of which reads it once.

#include "detail/Hedra_Pointwise.hpp"
#include "detail/Hedra_SweepPasses.hpp"

namespace Hedra::Detail {

// A CPU works through the basis in blocks of rows, which stay in its cache while the vectors go by.
inline constexpr int basisBlock = 1024;

// For up to `width` basis vectors v: the products v.w and v.last, side by side.
template <class Scalar, int width>
struct ProductsWithBasis : PassBase<Scalar, 2 * width> {
  using Totals = Sums<Scalar, 2 * width>;
  const Scalar *v[width], *w, *last;
  Scalar* products;
  int count;

  // Places past the count repeat the last vector, so that there is nothing to test for each row.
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
  KOKKOS_FORCEINLINE_FUNCTION void addRow(int i, Totals& totals) const {
    const Scalar a = w[i], b = last[i];
    Scalar held[width];
    HEDRA_UNROLL
    for (int u = 0; u < width; ++u) held[u] = v[u][i];
    HEDRA_UNROLL
    for (int u = 0; u < width; ++u) {
      totals[2 * u] += held[u] * a;
      totals[2 * u + 1] += held[u] * b;
    }
  }
  KOKKOS_FUNCTION void addRows(int begin, int end, Totals& totals) const {
    constexpr int lanes = 2;
    Scalar withW[width][lanes] = {}, withLast[width][lanes] = {};
    int i = begin;
    for (; i + lanes <= end; i += lanes) {
      for (int u = 0; u < width; ++u) {
        for (int l = 0; l < lanes; ++l) {
          withW[u][l] += v[u][i + l] * w[i + l];
          withLast[u][l] += v[u][i + l] * last[i + l];
        }
      }
    }
    for (int u = 0; u < width; ++u) {
      for (int l = 0; l < lanes; ++l) {
        totals[2 * u] += withW[u][l];
        totals[2 * u + 1] += withLast[u][l];
      }
    }
    for (; i < end; ++i) addRow(i, totals);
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
template <class Scalar, int width>
struct BasisProducts : TeamBody {
  using Group = ProductsWithBasis<Scalar, width>;
  const Scalar* const* basis;
  int vectors, length;
  const int* stopped;
  Scalar *products, *partials;
  unsigned* arrived;

  KOKKOS_FUNCTION int groups() const { return divideUp(vectors, width); }

  template <class Team>
  KOKKOS_FUNCTION void operator()(const Team& team) const {
    if (*stopped != 0) return;
    if constexpr (Team::size == 1) {
      auto* totals = reinterpret_cast<typename Group::Totals*>(static_cast<char*>(team.scratch) + 64);
      for (int g = 0; g < groups(); ++g) totals[g] = Group::nothing();
      const Share share(team, length);
      for (int begin = share.begin; begin < share.end; begin += smaller(+basisBlock, share.end - begin)) {
        for (int g = 0; g < groups(); ++g)
          group(g).addRows(begin, begin + smaller(+basisBlock, share.end - begin), totals[g]);
      }
      for (int g = 0; g < groups(); ++g) partialsOf(g, team.count, 0).contribute(team, group(g), totals[g]);
    } else {
      const int g = team.index % groups(), place = team.index / groups(), places = team.count / groups();
      const Group mine = group(g);
      auto totals = Group::nothing();
      for (int c = divideUp(length, Team::size) - 1 - place; c >= 0; c -= places) {
        if (team.thread < length - c * Team::size) mine.addRow(c * Team::size + team.thread, totals);
      }
      partialsOf(g, places, place - team.index).contribute(team, mine, totals);
    }
  }

 private:
  KOKKOS_FORCEINLINE_FUNCTION Group group(int g) const {
    const int each = divideUp(vectors, groups());
    return Group(basis, vectors, g * each, each, products);
  }
  KOKKOS_FUNCTION Partials<Scalar> partialsOf(int g, int teams, int first) const {
    return {partials + g * teams * Group::sums, arrived + g, nullptr, first, teams};
  }
};

// Hands each row of a combination of basis vectors to a pass, as a sweep hands it a row of A x.
template <class Pass>
struct BasisCombination : TeamBody {
  using Scalar = typename Pass::Scalar;
  static constexpr int inFlight = 8;
  const Scalar* const* basis;
  const Scalar* coefficients;
  int vectors, length;
  Pass pass;
  Partials<Scalar> partials;

  template <class Team>
  KOKKOS_FUNCTION void operator()(const Team& team) const {
    Pass mine = pass;
    if (!mine.begin()) return;
    auto totals = Pass::nothing();
    if constexpr (Team::size == 1) {
      const Share share(team, length);
      Scalar sums[basisBlock];
      for (int begin = share.begin, rows = 0; begin < share.end; begin += rows) {
        rows = smaller(+basisBlock, share.end - begin);
        for (int i = 0; i < rows; ++i) sums[i] = 0;
        int k = 0;
        for (; k + 4 <= vectors; k += 4) addVectors<4>(k, begin, rows, sums);
        for (; k < vectors; ++k) addVectors<1>(k, begin, rows, sums);
        runOnCpu(WithProduct<Pass, StoredProduct<Scalar>>{mine, {sums, static_cast<std::size_t>(begin)}}, 0, rows,
                 Itself{}, totals);
      }
    } else {
      for (int c = team.index; c < divideUp(length, Team::size); c += team.count) {
        if (team.thread >= length - c * Team::size) break;
        const int i = c * Team::size + team.thread;
        const auto loaded = mine.load(i);
        Scalar sum = 0;
        for (int k = 0; k < vectors; k += inFlight) {
          Scalar held[inFlight];
          HEDRA_UNROLL
          for (int u = 0; u < inFlight; ++u) held[u] = k + u < vectors ? basis[k + u][i] : 0;
          HEDRA_UNROLL
          for (int u = 0; u < inFlight; ++u) sum += k + u < vectors ? coefficients[k + u] * held[u] : 0;
        }
        Pass::accumulate(totals, mine.store(i, loaded, sum));
      }
    }
    partials.contribute(team, mine, totals);
  }

 private:
  template <int width>
  KOKKOS_FORCEINLINE_FUNCTION void addVectors(int first, int begin, int rows, Scalar* sums) const {
    const Scalar* v[width];
    Scalar c[width];
    for (int u = 0; u < width; ++u) v[u] = basis[first + u] + begin, c[u] = coefficients[first + u];
    HEDRA_INDEPENDENT_ITERATIONS
    for (int i = 0; i < rows; ++i) {
      Scalar sum = sums[i];
      for (int u = 0; u < width; ++u) sum += c[u] * v[u][i];
      sums[i] = sum;
    }
  }
};

}  // namespace Hedra::Detail
