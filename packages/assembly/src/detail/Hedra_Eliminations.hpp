#pragma once
// The entries that Dirichlet conditions took out of a matrix's columns. A new right-hand side needs them, for as long
// as the matrix is not filled again.

#include <map>

#include "detail/Hedra_MatrixState.hpp"

namespace Hedra::Detail {

template <class Scalar, class LO, class GO, class Node>
struct PrescribedSet {
  // Collective. The vector is not zero at the prescribed unknowns.
  explicit PrescribedSet(const Tpetra::Vector<Scalar, LO, GO, Node>& marked);

  Tpetra::Vector<Scalar, LO, GO, Node> marks;
  DeviceArray<int, Node> rows;
  std::uint64_t fingerprint;  // the same on all ranks, and for equal sets
};

// Where one set meets one matrix: the free rows that have entries in prescribed columns, and those entries.
template <class Scalar, class Node>
struct Elimination {
  DeviceArray<int, Node> rows;
  Groups<std::uint64_t, Node> entries;
  DeviceArray<Scalar, Node> removed;
  bool holds = false;    // whether `removed` belongs to the matrix's current values
  bool updated = false;  // whether the matrix has been updated since they were removed
  std::weak_ptr<const void> set;
};

// Each set has entries of its own, so that a column which two sets share corrects a right-hand side once.
// The members are collective, and one application of a set calls them in this order.
template <class Scalar, class LO, class GO, class Node>
class Eliminations {
 public:
  using Matrix = MatrixState<Scalar, LO, GO, Node>;
  using Set = PrescribedSet<Scalar, LO, GO, Node>;

  // Before the matrix is opened. Throws if the set cannot be applied.
  void prepare(Matrix& A, const std::shared_ptr<const Set>& set);

  // Corrects the loads for the set's columns, if it has removed them before or is asked to now.
  void eliminate(Matrix& A, const Set& set, bool columnsToo, const FillTargets<Scalar>& targets, const Scalar* g);

  // After the matrix is closed.
  void finish(const Matrix& A);

 private:
  std::map<std::uint64_t, Elimination<Scalar, Node>> bySet_;
  std::uint64_t refills_ = 0, updates_ = 0;
  std::optional<std::uint64_t> values_;  // the fingerprint of an adopted matrix, which can change unseen
};

}  // namespace Hedra::Detail
