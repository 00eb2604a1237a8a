#pragma once
// GMRES's small problem, on the device.
//
// The basis vectors v are stored as they come, with their inverse norms beside them. Their Gram matrix I + E is known,
// because the pass that takes v.w also takes the products with the newest v. Projecting with (I - E) V'w in place of
// V'w then does what a second round of Gram-Schmidt would, without reading the basis again.

#include "detail/Hedra_ResidentMethod.hpp"

namespace Hedra::Detail {

template <class Scalar>
struct Hessenberg {
  int capacity;
  Scalar* storage;

  static std::size_t storageFor(int capacity) { return (2 * static_cast<std::size_t>(capacity) + 6) * (capacity + 1); }

  KOKKOS_FUNCTION Scalar* part(int n) const { return storage + static_cast<std::size_t>(n) * (capacity + 1); }
  KOKKOS_FUNCTION Scalar* inverseNorms() const { return part(0); }
  KOKKOS_FUNCTION Scalar* coefficients() const { return part(1); }  // for the next combination of the stored vectors
  KOKKOS_FUNCTION Scalar* cosines() const { return part(2); }
  KOKKOS_FUNCTION Scalar* sines() const { return part(3); }
  KOKKOS_FUNCTION Scalar* rotatedResidual() const { return part(4); }
  KOKKOS_FUNCTION Scalar* projections() const { return part(5); }
  KOKKOS_FUNCTION Scalar* column(int j) const { return part(6 + j); }
  KOKKOS_FUNCTION Scalar* deviation(int j) const { return part(6 + capacity + j); }  // a column of E

  // Ends iteration j, given the norm of the new basis vector.
  KOKKOS_FUNCTION void extend(int j, Scalar norm, Progress<Scalar>& progress) const {
    constexpr int held = 8;
    Scalar *h = column(j), *g = rotatedResidual();
    Scalar carried = h[0], size = norm * norm + carried * carried;
    for (int first = 0; first < j; first += held) {
      Scalar below[held], c[held], s[held];
      for (int u = 0; u < held; ++u) {
        const int i = smaller(first + u, j - 1);
        below[u] = h[i + 1], c[u] = cosines()[i], s[u] = sines()[i];
      }
      for (int u = 0; u < held && first + u < j; ++u) {
        h[first + u] = c[u] * carried + s[u] * below[u];
        carried = c[u] * below[u] - s[u] * carried;
        size += below[u] * below[u];
      }
    }
    const Scalar diagonal = Math::hypot(carried, norm), noise = 4 * epsilon * Math::sqrt(size);
    if (!isFinite(size)) return progress.stop(Stop::NonFinite);
    if (diagonal <= noise) return progress.stop(Stop::Breakdown);
    h[j] = diagonal;
    cosines()[j] = carried / diagonal;
    sines()[j] = norm / diagonal;
    const Scalar residual = -g[j] * norm / diagonal;
    g[j] *= carried / diagonal;
    g[j + 1] = residual;
    inverseNorms()[j + 1] = 1 / norm;
    progress.record(Math::fabs(residual));
    if (norm <= noise) progress.stop(Stop::Reached);  // the space is invariant, so it has no more to give
  }

  static constexpr Scalar epsilon = std::numeric_limits<Scalar>::epsilon();
};

template <class Scalar>
struct StartCycle {
  Hessenberg<Scalar> small;
  Scalar norm;

  KOKKOS_FUNCTION void operator()(int) const {
    small.inverseNorms()[0] = 1 / norm;
    small.rotatedResidual()[0] = norm;
  }
};

// From the products of iteration j: column j of the Hessenberg matrix, and the combination to take from w.
template <class Scalar>
struct Project : TeamBody {
  Hessenberg<Scalar> small;
  const Scalar* products;
  int j;
  const int* stopped;

  template <class Team>
  KOKKOS_FUNCTION void operator()(const Team& team) const {
    if (*stopped != 0) return;
    const Scalar* inverse = small.inverseNorms();
    for (int i = team.thread; i <= j; i += Team::size) {
      const Scalar* pair = products + std::ptrdiff_t{2} * i;
      small.projections()[i] = pair[0] * inverse[i];
      small.deviation(j)[i] = small.deviation(i)[j] = i == j ? 0 : pair[1] * inverse[i] * inverse[j];
    }
    team.barrier();
    for (int i = team.thread; i <= j; i += Team::size) {
      Scalar correction = 0;
      for (int k = 0; k <= j; ++k) correction += small.deviation(k)[i] * small.projections()[k];
      const Scalar h = small.projections()[i] - correction;
      small.column(j)[i] = h;
      small.coefficients()[i] = h * inverse[i];
    }
  }
};

// The combination that minimises the residual after `count` iterations, or none if it is not finite.
template <class Scalar>
struct BackSubstitute : TeamBody {
  Hessenberg<Scalar> small;
  int count;
  Scalar scale;

  template <class Team>
  KOKKOS_FUNCTION void operator()(const Team& team) const {
    Scalar* g = small.rotatedResidual();
    bool finite = true;
    for (int j = count - 1; j >= 0; --j) {
      const Scalar y = g[j] / small.column(j)[j], coefficient = scale * y * small.inverseNorms()[j];
      finite = finite && isFinite(coefficient);
      for (int i = team.thread; i < j; i += Team::size) g[i] -= y * small.column(j)[i];
      if (team.thread == 0) small.coefficients()[j] = coefficient;
      team.barrier();
    }
    for (int i = team.thread; !finite && i < count; i += Team::size) small.coefficients()[i] = 0;
  }
};

}  // namespace Hedra::Detail
