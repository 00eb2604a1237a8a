#include "Hedra_Inserter.hpp"

#include "detail/Hedra_Instantiate.hpp"

namespace Hedra {
namespace Detail {
namespace {

std::string describeStray(const std::array<std::int64_t, strayFields>& stray, int rank) {
  const auto [kind, row, column] = stray;
  const std::string who = text("A kernel on rank ", rank);
  switch (kind) {
    case noStray: return "";
    case outsideGraph:
      return text(
          who, " wrote to row ", row, ", column ", column, " (global indices), which is not in the graph. ",
          "Put the entry in the graph; for a row of another rank, build the graph from elements or COO entries.");
    case outsideRank: return text(who, " used the local index ", row, ", which that rank does not have.");
    case foreignIndex:
      return text(
          who, " used a local index of another graph or mesh. Make the matrix from that one, or use global indices.");
    case setElsewhere:
      return text(who, " set row ", row, ", column ", column, ", but another rank owns that row. Only its owner may ",
                  "set an entry; others may add to it.");
    case loadOutside: return text(who, " added a load to row ", row, ", which that rank neither owns nor shares.");
    default: return text(who, " added a load, but the fill was opened without a vector.");
  }
}

}  // namespace
}  // namespace Detail

template <class Scalar, class LO, class GO, class Node>
OpenFill<Scalar, LO, GO, Node>::OpenFill(matrix_type& A, vector_type* b, Sync sync, Combine combine,
                                         const execution_space& exec)
    : A_(A), exec_(exec), withLoads_(b != nullptr), atomic_(sync == Sync::Atomic && exec.concurrency() > 1) {
  auto& state = A_.state();
  Detail::guarded(A_.graph().state().comm(), [&] {
    targets_ = state.open(exec_, combine, b);
    open_ = state.reserve();
    if (state.strayEntry.size() == 0)
      state.strayEntry = Detail::uninitialised<std::int64_t, Node>("Hedra::stray entry", Detail::strayFields);
    Kokkos::deep_copy(exec_, state.strayEntry, Detail::noStray);
    if (combine == Combine::Replace) state.zero(exec_, targets_);
  });
}

template <class Scalar, class LO, class GO, class Node>
void OpenFill<Scalar, LO, GO, Node>::requireOpen() const {
  if (!open_) throw Error("This fill is closed already. Make a new OpenFill for the next one.");
}

template <class Scalar, class LO, class GO, class Node>
Inserter<Scalar, LO, GO, Node> OpenFill<Scalar, LO, GO, Node>::inserter() const {
  requireOpen();
  return {A_.graph().state(), targets_, withLoads_, atomic_, A_.state().strayEntry.data()};
}

template <class Scalar, class LO, class GO, class Node>
void OpenFill<Scalar, LO, GO, Node>::close() {
  const Comm& comm = A_.graph().state().comm();
  Detail::guarded(comm, [&] {
    requireOpen();
    open_.reset();
    std::array<std::int64_t, Detail::strayFields> stray{};
    Detail::fetch(exec_, A_.state().strayEntry.data(), stray.data(), stray.size());
    Detail::raiseTogether(comm, Detail::describeStray(stray, comm.getRank()));
    A_.state().send(exec_, targets_, withLoads_);
    A_.state().close(exec_);
  });
}

#define HEDRA_INSTANCE(S, LO, GO, N) template class OpenFill<S, LO, GO, N>;
HEDRA_INSTANTIATE_SLGN
#undef HEDRA_INSTANCE

}  // namespace Hedra
