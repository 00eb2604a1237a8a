#pragma once
// Meshes of the unit cube and their element matrices, for the tests and the benchmark.

#include <Hedra_ElementMesh.hpp>

namespace Support {

using GO = Hedra::DefaultGlobalOrdinal;
using Map = Tpetra::Map<>;
using Vector = Tpetra::Vector<>;
using MultiVector = Tpetra::MultiVector<>;
using Range = Kokkos::RangePolicy<Kokkos::IndexType<std::int64_t>>;
using Teuchos::RCP;

// A number in [0, 1) that depends on the key alone.
KOKKOS_INLINE_FUNCTION double uniform(std::uint64_t key) {
  key = (key + 1) * 0x9E3779B97F4A7C15ULL;
  key = (key ^ key >> 30U) * 0xBF58476D1CE4E5B9ULL;
  return static_cast<double>((key ^ key >> 27U) * 0x94D049BB133111EBULL >> 11U) * 0x1p-53;
}

// A permutation of [0, count) that looks random: a bijection of the next power of two, applied until it lands inside.
KOKKOS_INLINE_FUNCTION std::int64_t shuffled(std::int64_t i, std::int64_t count) {
  unsigned bits = 2;
  while (std::int64_t{1} << bits < count) ++bits;
  auto x = static_cast<std::uint64_t>(i);
  do {
    for (int round = 0; round < 3; ++round) {
      x = (x * 0x9E3779B97F4A7C15ULL + 1) & ((std::uint64_t{1} << bits) - 1);
      x ^= x >> (bits / 2);
    }
  } while (x >= static_cast<std::uint64_t>(count));
  return static_cast<std::int64_t>(x);
}

// n^3 nodes, in hexahedra (8 nodes each) or in six tetrahedra for each of those (4 nodes each).
struct Cube {
  enum class Numbering {
    Lattice,  // x fastest
    Local,    // shuffled within runs of 64, as after a bandwidth-reducing ordering: near, but without repeating shapes
    Random
  };
  int n, corners;
  Numbering numbering = Numbering::Lattice;

  KOKKOS_FUNCTION std::int64_t nodes() const { return std::int64_t{n} * n * n; }
  KOKKOS_FUNCTION std::int64_t elements() const {
    return std::int64_t{n - 1} * (n - 1) * (n - 1) * (corners == 4 ? 6 : 1);
  }

  KOKKOS_FUNCTION std::int64_t latticeNode(std::int64_t element, int corner) const {
    const std::int64_t m = n - 1, cell = corners == 4 ? element / 6 : element;
    if (corners == 4) {
      // A tetrahedron walks from the cell's low corner to its high one, along the axes in one of six orders.
      const int first = static_cast<int>(element % 6) / 2, second = (first + 1 + static_cast<int>(element % 2)) % 3;
      corner = corner == 0 ? 0 : corner == 1 ? 1 << first : corner == 2 ? 1 << first | 1 << second : 7;
    }
    return cell % m + (corner & 1) + n * (cell / m % m + (corner >> 1 & 1) + n * (cell / (m * m) + (corner >> 2)));
  }

  KOKKOS_FUNCTION GO number(std::int64_t lattice) const {
    if (numbering == Numbering::Random) return shuffled(lattice, nodes());
    if (numbering == Numbering::Lattice || lattice / 64 == nodes() / 64) return lattice;
    return lattice / 64 * 64 +
           shuffled((shuffled(lattice % 64, 64) + static_cast<std::int64_t>(64 * uniform(lattice / 64))) % 64, 64);
  }

  // The lattice, with its inner nodes moved a little.
  KOKKOS_FUNCTION double coordinate(std::int64_t lattice, int axis) const {
    const std::int64_t i = axis == 0 ? lattice % n : axis == 1 ? lattice / n % n : lattice / n / n;
    return (static_cast<double>(i) + (i > 0 && i < n - 1 ? 0.3 * (uniform(3 * lattice + axis) - 0.5) : 0)) / (n - 1);
  }

  // A rank's share of the elements, by global node numbers.
  Hedra::DeviceArray<GO> connectivity(const Hedra::Comm& comm) const {
    const std::int64_t first = elements() * comm.getRank() / comm.getSize(),
                       past = elements() * (comm.getRank() + 1) / comm.getSize();
    const Hedra::DeviceArray<GO> all("connectivity", (past - first) * corners);
    const Cube cube = *this;
    Kokkos::parallel_for(
        "connect", Range(0, all.size()), KOKKOS_LAMBDA(std::int64_t k) {
          all(k) = cube.number(cube.latticeNode(first + k / cube.corners, static_cast<int>(k % cube.corners)));
        });
    return all;
  }

  Hedra::ElementMesh<> mesh(const RCP<const Hedra::Comm>& comm, int unknowns = 1) const {
    return {Teuchos::rcp(new const Map(nodes(), 0, comm)), {{connectivity(*comm), corners}}, unknowns};
  }

  // The coordinates of the columns of mesh(comm).
  Kokkos::View<double* [3], Kokkos::LayoutRight> coordinates(const Hedra::ElementMesh<>& mesh) const {
    const Hedra::Comm& comm = *mesh.map()->getComm();
    const std::int64_t first = elements() * comm.getRank() / comm.getSize();
    const Kokkos::View<double* [3], Kokkos::LayoutRight> x(
        "coordinates", Hedra::Detail::localSize(*mesh.graph().crsGraph()->getColMap()));
    const Hedra::ElementNodes columns = mesh.nodes();
    const Cube cube = *this;
    Kokkos::parallel_for(
        "place nodes", Range(0, mesh.elements()), KOKKOS_LAMBDA(int e) {
          for (int k = 0; k < 3 * cube.corners; ++k)
            x(columns(e, k / 3).value, k % 3) = cube.coordinate(cube.latticeNode(first + e, k / 3), k % 3);
        });
    return x;
  }
};

// The Laplacian on linear tetrahedra, or on trilinear hexahedra with eight Gauss points.
template <int Corners>
struct Laplace {
  Hedra::ElementNodes nodes;
  Kokkos::View<const double* [3], Kokkos::LayoutRight> x;

  KOKKOS_FORCEINLINE_FUNCTION static double reference(int point, int corner, int axis) {
    if (Corners == 4) return corner == 0 ? -1 : corner == axis + 1 ? 1 : 0;
    double product = (corner >> axis & 1) != 0 ? 1 : -1;
    for (int a = 0; a < 3; ++a)
      product *= a == axis ? 1 : ((corner ^ point) >> a & 1) != 0 ? 0.21132486540518713 : 0.78867513459481287;
    return product;
  }

  // Calls use(point, metric) with the weight times the inverse of J'J.
  template <class Use>
  KOKKOS_FORCEINLINE_FUNCTION void integrate(int element, const Use& use) const {
    double corner[Corners][3];
    for (int k = 0; k < 3 * Corners; ++k) corner[k / 3][k % 3] = x(nodes(element, k / 3).value, k % 3);
    HEDRA_UNROLL
    for (int point = 0; point < (Corners == 4 ? 1 : 8); ++point) {
      double J[3][3] = {}, cofactor[3][3], metric[3][3];
      HEDRA_UNROLL
      for (int k = 0; k < 3 * Corners; ++k) {
        for (int i = 0; i < 3; ++i) J[k % 3][i] += reference(point, k / 3, k % 3) * corner[k / 3][i];
      }
      for (int k = 0; k < 9; ++k) {
        const int r = k / 3, c = k % 3;
        cofactor[r][c] = J[(r + 1) % 3][(c + 1) % 3] * J[(r + 2) % 3][(c + 2) % 3] -
                         J[(r + 1) % 3][(c + 2) % 3] * J[(r + 2) % 3][(c + 1) % 3];
      }
      const double weight = (Corners == 4 ? 1.0 / 6 : 0.125) /
                            fabs(J[0][0] * cofactor[0][0] + J[0][1] * cofactor[0][1] + J[0][2] * cofactor[0][2]);
      for (int k = 0; k < 9; ++k) {
        const double *a = cofactor[k / 3], *b = cofactor[k % 3];
        metric[k / 3][k % 3] = weight * (a[0] * b[0] + a[1] * b[1] + a[2] * b[2]);
      }
      use(point, metric);
    }
  }

  template <class Add>
  KOKKOS_FORCEINLINE_FUNCTION static void addRow(int point, const double (&metric)[3][3], int a, const Add& add) {
    double flux[3] = {};
    for (int k = 0; k < 9; ++k) flux[k / 3] += metric[k / 3][k % 3] * reference(point, a, k % 3);
    HEDRA_UNROLL
    for (int b = 0; b < Corners; ++b)
      add(b, flux[0] * reference(point, b, 0) + flux[1] * reference(point, b, 1) + flux[2] * reference(point, b, 2));
  }

  KOKKOS_FORCEINLINE_FUNCTION void operator()(Hedra::ElementRow<Corners>& row) const {
    integrate(row.element(), [&](int point, const auto& metric) {
      addRow(point, metric, row.node(), [&](int b, double value) { row[b] += value; });
    });
  }

  KOKKOS_FORCEINLINE_FUNCTION void operator()(Hedra::ElementMatrix<Corners>& K) const {
    integrate(K.element(), [&](int point, const auto& metric) {
      HEDRA_UNROLL
      for (int a = 0; a < Corners; ++a)
        addRow(point, metric, a, [&](int b, double value) { K(a, b) += b >= a ? value : 0; });
    });
    HEDRA_UNROLL
    for (int k = 0; k < Corners * Corners; ++k)
      K(k / Corners, k % Corners) =
          k % Corners < k / Corners ? K(k % Corners, k / Corners) : K(k / Corners, k % Corners);
  }
};

}  // namespace Support
