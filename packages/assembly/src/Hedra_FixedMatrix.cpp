#include "Hedra_FixedMatrix.hpp"

#include "Hedra_Ordering.hpp"
#include "detail/Hedra_HeldTiles.hpp"
#include "detail/Hedra_Instantiate.hpp"
#include "detail/Hedra_StoredProducts.hpp"
#include "detail/Hedra_TransposedApply.hpp"

namespace Hedra {
namespace Detail {
namespace {

template <class Matrix>
RCP<const typename Matrix::crs_graph_type> graphToAdopt(const RCP<Matrix>& matrix) {
  if (!nonNull(matrix, "a matrix")->isFillComplete()) {
    throw Error("A FixedMatrix adopts a finished matrix: call its fillComplete() first.");
  }
  together(*matrix->getComm(), [&] {
    // Tpetra never calls the storage of a rank without rows optimised.
    if (matrix->isStorageOptimized() || localSize(*matrix->getRowMap()) == 0) return;
    throw Error("A FixedMatrix needs packed storage: call fillComplete() without \"Optimize Storage\" set to false.");
  });
  return matrix->getCrsGraph();
}

// Where the reads of x are scattered, a CPU's cache serves one column better than the matrix. A GPU reads a small
// matrix several times, which gives it more teams.
template <class Node>
int columnsTogether(const GraphAnalysis<Node>& analysis, int count) {
  if (!isGpu<typename Node::execution_space>) return analysis.scattered() ? 1 : count;
  constexpr int enoughTeams = 512;
  int together = count;
  while (together > 1 && (count % together != 0 || analysis.tiles() < enoughTeams / (count / together))) --together;
  return together;
}

}  // namespace
}  // namespace Detail

template <class Scalar, class LO, class GO, class Node>
FixedMatrix<Scalar, LO, GO, Node>::FixedMatrix(const graph_type& graph, const RCP<crs_matrix_type>& existing)
    : Base(graph.crsGraph()->getDomainMap(), graph.crsGraph()->getRangeMap()),
      state_(Detail::guarded(this->comm(), [&] { return std::make_shared<State>(graph, existing); })) {}

template <class Scalar, class LO, class GO, class Node>
FixedMatrix<Scalar, LO, GO, Node>::FixedMatrix(const RCP<crs_matrix_type>& matrix)
    : FixedMatrix(graph_type(Detail::graphToAdopt(matrix)), matrix) {}

template <class Scalar, class LO, class GO, class Node>
DeviceCsr<Scalar> FixedMatrix<Scalar, LO, GO, Node>::deviceCsr() {
  Scalar* values = Detail::CrsAccess<crs_matrix_type>::values(*state_->crs, Tpetra::Access::ReadWrite);
  state_->pointersTaken = true;
  Detail::wait(execution_space());
  const auto& rows = graph().state();
  return {rows.rows(), rows.entries(), rows.finder.offsets, rows.finder.columns, values};
}

template <class Scalar, class LO, class GO, class Node>
void FixedMatrix<Scalar, LO, GO, Node>::valuesChanged() {
  Detail::wait(Detail::WholeDevice());
  valuesChanged(execution_space());
}

template <class Scalar, class LO, class GO, class Node>
void FixedMatrix<Scalar, LO, GO, Node>::valuesChanged(const execution_space& writer) {
  state_->startFill(Combine::Replace);
  // Once the pointers are out, the device's values are the current ones, whatever Tpetra thinks of its host copy.
  if (state_->pointersTaken) Detail::CrsAccess<crs_matrix_type>::values(*state_->crs, Tpetra::Access::OverwriteAll);
  state_->close(writer);
}

template <class Scalar, class LO, class GO, class Node>
auto FixedMatrix<Scalar, LO, GO, Node>::crsMatrix() const -> RCP<const crs_matrix_type> {
  state_->requireFinished();
  return state_->crs;
}

template <class Scalar, class LO, class GO, class Node>
std::optional<std::uint64_t> FixedMatrix<Scalar, LO, GO, Node>::revision() const {
  if (state_->adopted) return std::nullopt;
  return state_->revision;
}

template <class Scalar, class LO, class GO, class Node>
void FixedMatrix<Scalar, LO, GO, Node>::sweep(const execution_space& exec, const Scalar* x,
                                              const Detail::SweepPass<Scalar>& pass) const {
  const Detail::StoredProducts<Scalar> products(graph().state().analysis, state_->read(), state_->segmentSums.data());
  const execution_space usual;
  const Detail::DefaultInstanceTurn<execution_space> turn(state_->sharesScratch() ? exec : usual);
  std::visit(
      [&](const auto& chosen) {
        Detail::sweepTiles("Hedra::sweep", exec, graph().state(), state_->halo, products, x, chosen);
      },
      pass);
}

template <class Scalar, class LO, class GO, class Node>
bool FixedMatrix<Scalar, LO, GO, Node>::runAtOnce(const Detail::CgBatch<Scalar>& batch) const {
  return this->comm().getSize() == 1 &&
         Detail::runOnHeldTiles("Hedra::CG batch", graph().state().analysis, state_->read(), batch);
}

template <class Scalar, class LO, class GO, class Node>
void FixedMatrix<Scalar, LO, GO, Node>::multiply(const execution_space& exec, const multivector_type& X,
                                                 multivector_type& Y, Teuchos::ETransp mode, Scalar alpha,
                                                 Scalar beta) const {
  using namespace Detail;
  if (!fusesPasses()) return onDefaultInstance(exec, [&] { crsMatrix()->apply(X, Y, mode, alpha, beta); });
  const int count = static_cast<int>(X.getNumVectors());
  if (mode != Teuchos::NO_TRANS) {
    for (int j = 0; j < count; ++j) multiplyTransposed(exec, *state_, readable(X, j), writable(Y, j), alpha, beta);
    return;
  }
  // Ranks must agree on how many columns travel together, and isConstantStride() is the same on all.
  if (count == 1 || !X.isConstantStride() || !Y.isConstantStride())
    return Base::multiply(exec, X, Y, mode, alpha, beta);
  if (count == 0) return;
  const Scalar* x = readable(X);
  Scalar* y = resultOf(Y, 0, beta);
  const Columns columns{count, static_cast<std::size_t>(readable(X, 1) - x),
                        static_cast<std::size_t>(state_->halo.plan().ghosts()),
                        static_cast<std::size_t>(writable(Y, 1) - y), columnsTogether(graph().state().analysis, count)};
  const execution_space usual;
  const DefaultInstanceTurn<execution_space> turn(state_->sharesScratch() ? exec : usual);
  if (const std::size_t sums = graph().state().analysis.tilesOfSegments().size() * count;
      state_->segmentSums.size() < sums)
    state_->segmentSums = uninitialised<Scalar, Node>("Hedra::segment sums", sums);
  sweepTiles("Hedra::sweep columns", exec, graph().state(), state_->halo,
             StoredProducts<Scalar>(graph().state().analysis, state_->read(), state_->segmentSums.data()), x,
             ApplyPass<Scalar>{{}, y, alpha, beta, y}, columns);
}

#define HEDRA_INSTANCE(S, LO, GO, N) template class FixedMatrix<S, LO, GO, N>;
HEDRA_INSTANTIATE_SLGN
#undef HEDRA_INSTANCE

}  // namespace Hedra
