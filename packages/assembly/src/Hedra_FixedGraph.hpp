#pragma once
/// \file
/// A sparsity pattern that never changes.

#include "detail/Hedra_GraphState.hpp"

namespace Hedra {

/// A Tpetra::CrsGraph with Hedra's analysis of it. Copies are cheap and share both, so any number of matrices can
/// stand on one graph. The constructors are collective over the row map's communicator.
template <class LO = DefaultLocalOrdinal, class GO = DefaultGlobalOrdinal, class Node = DefaultNode>
class FixedGraph {
 public:
  using map_type = Tpetra::Map<LO, GO, Node>;
  using crs_graph_type = Tpetra::CrsGraph<LO, GO, Node>;

  /// Wraps a graph after its fillComplete(), without copying it. A graph that is wrapped already is not analysed again.
  explicit FixedGraph(const RCP<const crs_graph_type>& graph);

  /// From this rank's CSR arrays: std::vectors or Kokkos views of any integer type, on the host or the device.
  /// Columns are global and in any order, without repeats in a row. If the first offset is 1, the columns count from 1
  /// too. The domain map is the row map unless one is given.
  template <class Offsets, class Columns>
  FixedGraph(const RCP<const map_type>& rowMap, const Offsets& offsets, const Columns& columns,
             const RCP<const map_type>& domainMap = Teuchos::null)
      : state_(fromCsr(rowMap, Detail::indicesOnDevice<std::size_t, Node>(offsets),
                       Detail::indicesOnDevice<GO, Node>(columns), domainMap.is_null() ? rowMap : domainMap)) {}

  /// Collective. Tpetra orders a row by local column. For CSR arrays as the constructor takes them, this gives the
  /// place of each of their entries in a matrix's values: `csr.values[positions(k)] = mine(k)`.
  template <class Offsets, class Columns>
  DeviceArray<const std::size_t, Node> positionsOf(const Offsets& offsets, const Columns& columns) const {
    return findPositions(Detail::indicesOnDevice<std::size_t, Node>(offsets),
                         Detail::indicesOnDevice<GO, Node>(columns));
  }

  /// Collective. Reads x, which is on the domain map, at this rank's rows and columns.
  template <class Scalar>
  Ghosted<Scalar> ghosted(const Tpetra::Vector<Scalar, LO, GO, Node>& x) const {
    return state_->columns->ghosted(x, state_->rowMapIsDomainMap);
  }

  /// The wrapped graph.
  const RCP<const crs_graph_type>& crsGraph() const { return state_->crs; }

  /// Local. The device memory that the analysis takes on this rank.
  std::size_t analysisBytes() const { return state_->analysis.bytes(); }

  /// Whether two objects are the same graph.
  bool operator==(const FixedGraph& other) const { return state_ == other.state_; }

  /// \cond
  using State = Detail::GraphState<LO, GO, Node>;
  explicit FixedGraph(const std::shared_ptr<State>& state);
  State& state() const { return *state_; }
  /// \endcond

 private:
  using OffsetArray = DeviceArray<const std::size_t, Node>;
  using ColumnArray = DeviceArray<const GO, Node>;

  static std::shared_ptr<State> fromCsr(const RCP<const map_type>& rowMap, const OffsetArray& offsets,
                                        const ColumnArray& columns, const RCP<const map_type>& domainMap);
  DeviceArray<const std::size_t, Node> findPositions(const OffsetArray& offsets, const ColumnArray& columns) const;

  std::shared_ptr<State> state_;
};

}  // namespace Hedra
