#pragma once
/// \file
/// Dirichlet conditions on the device.

#include "Hedra_FixedMatrix.hpp"

namespace Hedra {
namespace Detail {

inline void requireUsableDiagonal(double diagonal) {
  if (diagonal == 0 || !std::isfinite(diagonal))
    throw Error(text("The diagonal of a prescribed row must be finite and not zero, but is ", diagonal, "."));
}

}  // namespace Detail

/// A set of unknowns whose values are prescribed. The values come in a vector g on the same map, of which only the
/// prescribed entries are read. Copies are cheap and are the same set.
template <class Scalar = DefaultScalar, class LO = DefaultLocalOrdinal, class GO = DefaultGlobalOrdinal,
          class Node = DefaultNode>
class Dirichlet {
 public:
  using map_type = Tpetra::Map<LO, GO, Node>;
  using vector_type = Tpetra::Vector<Scalar, LO, GO, Node>;
  using matrix_type = FixedMatrix<Scalar, LO, GO, Node>;

  /// Collective. From global indices in a std::vector or a Kokkos view. Any rank may name any index, and more than
  /// once; negative ones are skipped.
  template <class Indices>
  Dirichlet(const RCP<const map_type>& map, const Indices& indices)
      : state_(makeState(map, Detail::indicesOnDevice<GO, Node>(indices))) {}

  /// Collective. Each prescribed row becomes `diagonal` x = `diagonal` g. A symmetric matrix stops being so.
  /// Choose a diagonal of the size of the matrix's own: the solver's tolerance holds for the residual as a whole.
  void applyToRows(matrix_type& A, vector_type& b, const vector_type& g, Scalar diagonal = 1) const;

  /// Collective. The same, and the prescribed columns are zeroed too, with b corrected for them, so that CG still
  /// applies. A remembers the columns until it is filled again, so this set, or an equal one, may be applied
  /// again with a new b and g. That is an Error after an update of A that left the columns at zero.
  void applyToRowsAndColumns(matrix_type& A, vector_type& b, const vector_type& g, Scalar diagonal = 1) const;

  /// The map of the unknowns.
  const RCP<const map_type>& map() const;

  /// The prescribed rows of this rank, ascending, on the device.
  DeviceSpan<const int, Node> rows() const;

 private:
  struct State;
  static std::shared_ptr<State> makeState(const RCP<const map_type>& map, const DeviceArray<const GO, Node>& indices);

  std::shared_ptr<State> state_;
};

}  // namespace Hedra
