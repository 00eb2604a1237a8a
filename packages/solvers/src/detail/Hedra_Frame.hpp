#pragma once
// The frame that all methods share: it recomputes the residual, gives the verdict, restarts a method that has drifted,
// and keeps the history.

#include "Hedra_Result.hpp"
#include "Hedra_VectorMath.hpp"
#include "detail/Hedra_Method.hpp"

namespace Hedra::Detail {

template <class Scalar, class LO, class GO, class Node>
class Frame {
 public:
  using Vector = Tpetra::Vector<Scalar, LO, GO, Node>;
  using MultiVector = Tpetra::MultiVector<Scalar, LO, GO, Node>;

  // Collective, as are the other members.
  Frame(const System<Scalar, LO, GO, Node>& system, const Settings& settings);

  const System<Scalar, LO, GO, Node>& system() const { return system_; }

  // Throws on all ranks unless B and X suit the operator and each other.
  void checkOperands(const MultiVector& B, const MultiVector& X) const;

  // nullSpace is orthonormal.
  Result solve(const MultiVector& B, MultiVector& X, const Tolerances& tolerances, const std::vector<Vector>& nullSpace,
               const Monitor& monitor);

 private:
  class Column;

  System<Scalar, LO, GO, Node> system_;
  Settings settings_;
  MapCheck<Tpetra::Map<LO, GO, Node>> map_;
  std::unique_ptr<Method<Scalar, LO, GO, Node>> method_;
  Vector r_;
  LazyVector<Vector> x_{"Hedra::column of X"};
  LazyVector<MultiVector> unaliased_{"Hedra::copy of B"};
  DeviceArray<Scalar, Node> norms_{"Hedra::norms", 3};
  DeviceArray<int, Node> xIsZero_{"Hedra::zero guess", 1};
};

// Collective. Takes orthonormal vectors out of x.
template <class Vector>
void projectOut(const std::vector<Vector>& basis, Vector& x) {
  for (const Vector& v : basis) update(x, -dot(v, x), v, 1);
}

}  // namespace Hedra::Detail
