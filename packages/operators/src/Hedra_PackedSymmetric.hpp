#pragma once
/// \file
/// Applying a symmetric matrix from half of its values.

#include "Hedra_FixedMatrix.hpp"

namespace Hedra {

/// A symmetric matrix whose entries lie on a few diagonals, as on a structured grid, applied from a second copy of its
/// upper half. That takes half as much memory again as the values, and nearly halves the bytes of an apply. The copy
/// follows refills by itself, and checks the symmetry of each rank's own block as it does. Copies of this object are
/// cheap and share it.
template <class Scalar = DefaultScalar, class LO = DefaultLocalOrdinal, class GO = DefaultGlobalOrdinal,
          class Node = DefaultNode>
class PackedSymmetric : public Operator<Scalar, LO, GO, Node> {
  using Base = Operator<Scalar, LO, GO, Node>;

 public:
  using typename Base::crs_matrix_type;
  using typename Base::execution_space;

  /// Collective. Refuses a matrix with too many diagonals to gain, and an adopted one, whose changes it could not see.
  explicit PackedSymmetric(const FixedMatrix<Scalar, LO, GO, Node>& A);

  std::optional<std::uint64_t> revision() const override { return A_.revision(); }
  RCP<const crs_matrix_type> crsMatrix() const override { return A_.crsMatrix(); }
  bool fusesPasses() const override { return true; }
  void sweep(const execution_space& exec, const Scalar* x, const Detail::SweepPass<Scalar>& pass) const override;
  bool runAtOnce(const Detail::CgBatch<Scalar>& batch) const override;

 private:
  void followRefills() const;

  struct State;
  FixedMatrix<Scalar, LO, GO, Node> A_;
  std::shared_ptr<State> state_;
};

}  // namespace Hedra
