#include "detail/Hedra_MatrixState.hpp"

#include <atomic>

#include "Hedra_Ordering.hpp"
#include "detail/Hedra_Instantiate.hpp"

namespace Hedra::Detail {
namespace {

template <class Matrix, class Graph>
RCP<Matrix> zeroMatrix(const Graph& graph) {
  const typename Matrix::local_matrix_device_type::values_type values("Hedra::matrix values", graph.entries());
  RCP<Matrix> matrix = Teuchos::rcp(new CrsAccess<Matrix>(graph.crs, values));
  const auto settings = Teuchos::parameterList();
  settings->set("No Nonlocal Changes", true);
  matrix->fillComplete(graph.crs->getDomainMap(), graph.crs->getRangeMap(), settings);
  return matrix;
}

std::uint64_t newRevision() {
  static std::atomic<std::uint64_t> last{0};
  return ++last;
}

}  // namespace

template <class Scalar, class LO, class GO, class Node>
MatrixState<Scalar, LO, GO, Node>::MatrixState(FixedGraph<LO, GO, Node> fixed, const RCP<Matrix>& existing)
    : graph(std::move(fixed)),
      crs(existing.is_null() ? zeroMatrix<Matrix>(graph.state()) : existing),
      adopted(!existing.is_null()),
      halo(graph.state().columns->haloPlan()),
      revision(newRevision()),
      segmentSums("Hedra::segment sums", graph.state().analysis.tilesOfSegments().size()),
      shared_(*graph.state().sharedRows),
      rowMap_(crs->getRowMap(), "the matrix's row map") {}

template <class Scalar, class LO, class GO, class Node>
void MatrixState<Scalar, LO, GO, Node>::requireFinished() const {
  if (unfinished_) {
    throw Error(
        "The matrix is half filled: its last fill is still open, or failed. Close that fill, or fill the "
        "matrix afresh.");
  }
  if (!crs->isFillComplete())
    throw Error("The adopted CrsMatrix is being filled through Tpetra: call its fillComplete().");
}

template <class Scalar, class LO, class GO, class Node>
const Scalar* MatrixState<Scalar, LO, GO, Node>::read() const {
  requireFinished();
  return CrsAccess<Matrix>::values(*crs, Tpetra::Access::ReadOnly);
}

template <class Scalar, class LO, class GO, class Node>
void MatrixState<Scalar, LO, GO, Node>::startFill(Combine combine) {
  if (!reservation_.expired()) throw Error("Another fill of this matrix is still open. Close that one first.");
  revision = newRevision();
  ++(combine == Combine::Add ? updates : refills);
}

template <class Scalar, class LO, class GO, class Node>
std::shared_ptr<void> MatrixState<Scalar, LO, GO, Node>::reserve() {
  auto reservation = std::make_shared<char>();
  reservation_ = reservation;
  return reservation;
}

template <class Scalar, class LO, class GO, class Node>
FillTargets<Scalar> MatrixState<Scalar, LO, GO, Node>::open(const Exec& exec, Combine combine, Vector* b) {
  const bool keep = combine == Combine::Add;
  if (keep) requireFinished();
  if (b != nullptr) rowMap_.require(b->getMap(), "The vector that is filled with a matrix");
  startFill(combine);
  graph.state().columns->refreshReaders(exec);
  FillTargets<Scalar> targets{keep ? CrsAccess<Matrix>::values(*crs, Tpetra::Access::ReadWrite)
                                   : CrsAccess<Matrix>::values(*crs, Tpetra::Access::OverwriteAll),
                              shared_.entries(), nullptr, nullptr, graph.state().finder.ownEntries};
  if (b != nullptr) {
    targets.loads = keep ? writable(*b) : overwritable(*b);
    targets.sharedLoads = shared_.loads();
  }
  unfinished_ = true;
  shared_.zero(exec);
  return targets;
}

template <class Scalar, class LO, class GO, class Node>
void MatrixState<Scalar, LO, GO, Node>::zero(const Exec& exec, const FillTargets<Scalar>& targets) const {
  VectorKernels<Scalar, Node>::fill(exec, targets.ownEntries, targets.values, 0);
  if (targets.loads != nullptr) VectorKernels<Scalar, Node>::fill(exec, graph.state().rows(), targets.loads, 0);
}

template <class Scalar, class LO, class GO, class Node>
void MatrixState<Scalar, LO, GO, Node>::send(const Exec& exec, const FillTargets<Scalar>& targets, bool withLoads) {
  shared_.send(exec, targets.values, withLoads ? std::optional(targets.loads) : std::nullopt);
}

template <class Scalar, class LO, class GO, class Node>
void MatrixState<Scalar, LO, GO, Node>::close(const Exec& exec) {
  CrsAccess<Matrix>::forgetNorm(*crs);
  orderAfter(Exec(), exec);
  unfinished_ = false;
}

#define HEDRA_INSTANCE(S, LO, GO, N) template class MatrixState<S, LO, GO, N>;
HEDRA_INSTANTIATE_SLGN
#undef HEDRA_INSTANCE

}  // namespace Hedra::Detail
