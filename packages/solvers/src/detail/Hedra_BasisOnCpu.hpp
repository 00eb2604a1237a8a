#pragma once
// A CPU's loops over a block of rows of a Krylov basis, a few vectors at a time. They name their vector registers,
// because compilers do not vectorise eight sums at once.

#include <algorithm>

#include "detail/Hedra_Caches.hpp"
#include "detail/Hedra_Register.hpp"

namespace Hedra::Detail {

inline constexpr int cpuBasisWidth = 4, basisAhead = 3 * 1024;

// Adds v.w and v.last to the totals, side by side, for each of `count` vectors v.
template <int width = cpuBasisWidth, class Scalar>
void addBasisProducts(const Scalar* const* v, int count, const Scalar* w, const Scalar* last, int begin, int rows,
                      Scalar* totals) {
  using R = Register<Scalar>;
  if constexpr (width > 1) {
    if (count < width) return addBasisProducts<width - 1>(v, count, w, last, begin, rows, totals);
  }
  typename R::Type withW[width] = {}, withLast[width] = {};
  const std::ptrdiff_t end = begin + rows, whole = end - rows % perLine<Scalar>;
  for (std::ptrdiff_t line = begin; line < whole; line += perLine<Scalar>) {
    for (int u = 0; u < width; ++u) prefetch(v[u] + line, basisAhead);
    prefetch(w + line, basisAhead);
    prefetch(last + line, basisAhead);
    for (int i = 0; i < perLine<Scalar>; i += R::lanes) {
      for (int u = 0; u < width; ++u) {
        withW[u] += R::at(v[u] + line + i) * R::at(w + line + i);
        withLast[u] += R::at(v[u] + line + i) * R::at(last + line + i);
      }
    }
  }
  for (int u = 0; u < width; ++u, totals += 2) {
    for (int l = 0; l < R::lanes; ++l) totals[0] += withW[u][l], totals[1] += withLast[u][l];
    for (std::ptrdiff_t i = whole; i < end; ++i) totals[0] += v[u][i] * w[i], totals[1] += v[u][i] * last[i];
  }
}

template <int width = 6, class Scalar>
void addToCombination(const Scalar* const* basis, const Scalar* coefficients, int count, int begin, int rows,
                      Scalar* sums) {
  using R = Register<Scalar>;
  for (; count >= width; count -= width, basis += width, coefficients += width) {
    const Scalar* v[width];
    Scalar c[width];
    for (int u = 0; u < width; ++u) v[u] = basis[u] + begin, c[u] = coefficients[u];
    const std::ptrdiff_t whole = rows - rows % perLine<Scalar>;
    for (std::ptrdiff_t line = 0; line < whole; line += perLine<Scalar>) {
      for (int u = 0; u < width; ++u) prefetch(v[u] + line, basisAhead);
      for (int i = 0; i < perLine<Scalar>; i += R::lanes) {
        auto sum = R::at(sums + line + i);
        for (int u = 0; u < width; ++u) sum += c[u] * R::at(v[u] + line + i);
        std::memcpy(sums + line + i, &sum, sizeof sum);
      }
    }
    for (std::ptrdiff_t i = whole; i < rows; ++i) {
      for (int u = 0; u < width; ++u) sums[i] += c[u] * v[u][i];
    }
  }
  if constexpr (width > 1) addToCombination<width - 1>(basis, coefficients, count, begin, rows, sums);
}

template <class Scalar>
void combineBasis(const Scalar* const* basis, const Scalar* coefficients, int count, int begin, int rows,
                  Scalar* sums) {
  std::fill_n(sums, rows, 0);
  addToCombination(basis, coefficients, count, begin, rows, sums);
}

}  // namespace Hedra::Detail
