#pragma once
// What all copies of a FixedMatrix share, and the start and end of every way to fill it.

#include <Tpetra_CrsMatrix.hpp>

#include "Hedra_FixedGraph.hpp"

namespace Hedra::Detail {

// Where a fill writes: the rank's own rows, other ranks' rows, and the same for a vector if one is filled along.
template <class Scalar>
struct FillTargets {
  Scalar *values = nullptr, *shared = nullptr, *loads = nullptr, *sharedLoads = nullptr;
  std::int64_t ownEntries = 0;

  KOKKOS_FORCEINLINE_FUNCTION Scalar& entry(std::int64_t k) const {
    return k < ownEntries ? values[k] : shared[k - ownEntries];
  }
};

template <class Scalar, class LO, class GO, class Node>
class Eliminations;

template <class Scalar, class LO, class GO, class Node>
class MatrixState {
 public:
  using Matrix = Tpetra::CrsMatrix<Scalar, LO, GO, Node>;
  using Vector = Tpetra::Vector<Scalar, LO, GO, Node>;
  using Exec = typename Node::execution_space;

  // Makes a matrix of zeros if it is given none.
  MatrixState(FixedGraph<LO, GO, Node> fixed, const RCP<Matrix>& existing);

  // Throws while a fill is open or after one has failed.
  const Scalar* read() const;
  void requireFinished() const;

  // Counts a fill, or throws while one is open. open() calls it.
  void startFill(Combine combine);

  // Collective. With Combine::Replace the caller must overwrite all of the rank's own values, or call zero().
  FillTargets<Scalar> open(const Exec& exec, Combine combine, Vector* b = nullptr);
  void zero(const Exec& exec, const FillTargets<Scalar>& targets) const;

  // Collective. Gives the shared rows to their owners.
  void send(const Exec& exec, const FillTargets<Scalar>& targets, bool withLoads);
  void close(const Exec& exec);

  // For a fill that stays open between calls. No other can start while the result lives.
  std::shared_ptr<void> reserve();

  // Whether applies on different instances must take turns.
  bool sharesScratch() const { return segmentSums.size() > 0; }

  const FixedGraph<LO, GO, Node> graph;
  const RCP<Matrix> crs;
  const bool adopted;
  Halo<Scalar, Node> halo;
  std::uint64_t revision;                  // no other matrix of the process ever has the same
  std::uint64_t refills = 0, updates = 0;  // the fills that replaced the values, and those that kept them
  std::shared_ptr<Eliminations<Scalar, LO, GO, Node>> eliminations;  // made by the first Dirichlet conditions
  bool pointersTaken = false;
  DeviceArray<Scalar, Node> segmentSums;       // for each segment of a long row, and each of several vectors
  DeviceArray<std::int64_t, Node> strayEntry;  // the record of an Inserter; made on first use

 private:
  std::weak_ptr<void> reservation_;
  typename SharedRows<LO, GO, Node>::template Values<Scalar> shared_;
  MapCheck<typename Matrix::map_type> rowMap_;
  bool unfinished_ = false;
};

}  // namespace Hedra::Detail
