#pragma once
// Getting, checking and inverting an operator's diagonal without allocating.

#include "Hedra_Operator.hpp"
#include "detail/Hedra_Arrays.hpp"
#include "detail/Hedra_Pointwise.hpp"

namespace Hedra::Detail {

// The first local row in which a kernel found something wrong.
template <class Node>
class FirstBadRow {
 public:
  // For the kernel, which calls Kokkos::atomic_fetch_min on it.
  int* reset() const {
    Kokkos::deep_copy(typename Node::execution_space(), row_, INT_MAX);
    return row_.data();
  }

  // Collective. Throws on all ranks, with the global index between the two texts, if any found one.
  template <class Map>
  void raise(const Map& map, const std::string& before, const std::string& after) const {
    const int row = fetch(typename Node::execution_space(), row_.data());
    raiseTogether(*map.getComm(), row == INT_MAX ? "" : text(before, map.getGlobalElement(row), after));
  }

 private:
  DeviceArray<int, Node> row_{"Hedra::first bad row", 1};
};

template <class Scalar, class LO, class GO, class Node>
void copyBlocksOrExplain(const OperatorRef<Scalar, LO, GO, Node>& A, Tpetra::MultiVector<Scalar, LO, GO, Node>& blocks, const char* user) {
  if (A.copyDiagonalBlocks(blocks)) return;
  const bool single = blocks.getNumVectors() == 1;
  throw Error(text(user, " needs the operator's ", single ? "diagonal" : text("diagonal blocks of size ", blocks.getNumVectors()),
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
void invertDiagonal(Tpetra::Vector<Scalar, LO, GO, Node>& diagonal, DiagonalRule<Scalar> rule, const FirstBadRow<Node>& check,
                    const char* user) {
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
