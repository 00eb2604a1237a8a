#pragma once
// Getting, checking and inverting an operator's diagonal without allocating.

#include "Hedra_Operator.hpp"
#include "detail/Hedra_FirstBadRow.hpp"
#include "detail/Hedra_Pointwise.hpp"

namespace Hedra::Detail {

template <class Scalar, class LO, class GO, class Node>
void copyBlocksOrExplain(const OperatorRef<Scalar, LO, GO, Node>& A, Tpetra::MultiVector<Scalar, LO, GO, Node>& blocks,
                         const char* user) {
  if (A.copyDiagonalBlocks(blocks)) return;
  const bool single = blocks.getNumVectors() == 1;
  throw Error(text(
      user, " needs the operator's ", single ? "diagonal" : text("diagonal blocks of size ", blocks.getNumVectors()),
      ", which it does not know. Give a shell ", single ? "one with setDiagonal()" : "them with setDiagonalBlocks()",
      ", or precondition from an assembled matrix."));
}

template <class Scalar>
struct DiagonalRule {
  Scalar factor = 1;                    // the result is factor / d
  Scalar floor = 0;                     // if positive, it replaces a d of at most this size
  const Scalar* offRankSums = nullptr;  // for l1 Jacobi: half of one is added to a d below eta times that half
  Scalar eta = 0;
};

// Collective. Inverts d in place. A zero is an error on all ranks.
template <class Scalar, class LO, class GO, class Node>
void invertDiagonal(Tpetra::Vector<Scalar, LO, GO, Node>& diagonal, DiagonalRule<Scalar> rule,
                    const FirstBadRow<Node>& check, const char* user) {
  Scalar* d = writable(diagonal);
  int* bad = check.reset();
  forEach<Node>(
      "Hedra::invert diagonal", {}, lengthOf(diagonal), KOKKOS_LAMBDA(int i) {
        Scalar entry = d[i];
        const Scalar boost = rule.offRankSums != nullptr ? rule.offRankSums[i] / 2 : 0;
        if (Math::fabs(entry) < rule.eta * boost) entry += boost;
        if (rule.floor > 0 && Math::fabs(entry) <= rule.floor) entry = rule.floor;
        if (entry == 0) Kokkos::atomic_fetch_min(bad, i);
        d[i] = entry == 0 ? 0 : rule.factor / entry;
      });
  check.raise(*diagonal.getMap(), text(user, " divides by the diagonal, but that of row "),
              " is zero or absent. Choose another preconditioner, or none.");
}

}  // namespace Hedra::Detail
