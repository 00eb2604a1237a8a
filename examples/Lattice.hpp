#pragma once
// The n^3 inner points of a uniform lattice on the unit cube, each joined to its six neighbours.

#include <Hedra_FixedGraph.hpp>

#include "Example.hpp"

namespace Example {

// The 7-point graph, with x running fastest. A row next to the boundary lacks the neighbours that lie on it.
inline Hedra::FixedGraph<> latticeGraph(int n) {
  const GO plane = GO{n} * n;
  const auto map = Teuchos::rcp(new Map(plane * n, 0, Tpetra::getDefaultComm()));
  std::vector<GO> offsets{0}, columns;
  for (GO i = map->getMinGlobalIndex(); i <= map->getMaxGlobalIndex(); ++i) {
    columns.push_back(i);
    for (const GO stride : {GO{1}, GO{n}, plane}) {
      if (i / stride % n > 0) columns.push_back(i - stride);
      if (i / stride % n < n - 1) columns.push_back(i + stride);
    }
    offsets.push_back(columns.size());
  }
  return {map, offsets, columns};
}

// A device function of (x, y, z) at the points of the lattice.
template <class Function>
Vector sampled(const RCP<const Map>& map, int n, const Function& function) {
  Vector samples(map);
  const auto values = samples.getLocalViewDevice(Tpetra::Access::OverwriteAll);
  const GO first = map->getMinGlobalIndex();
  const double h = 1.0 / (n + 1);
  const auto sample = KOKKOS_LAMBDA(int row) {
    const GO i = first + row;
    const auto a = i % n, b = i / n % n, c = i / n / n;
    values(row, 0) = function((a + 1) * h, (b + 1) * h, (c + 1) * h);
  };
  Kokkos::parallel_for("sample", Range(0, values.extent_int(0)), sample);
  return samples;
}

}  // namespace Example
