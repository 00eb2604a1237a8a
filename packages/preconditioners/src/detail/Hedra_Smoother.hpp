#pragma once
// The recurrence that Jacobi sweeps and Chebyshev share: x' = x + momentum (x - x_old) + step d (b - A x).
// Each step but a first one from zero is a single sweep of A.

#include <vector>

#include "Hedra_Operator.hpp"
#include "detail/Hedra_Pointwise.hpp"
#include "detail/Hedra_VectorKernels.hpp"

namespace Hedra::Detail {

template <class Scalar>
struct FirstStep : Stoppable<Scalar, 0> {
  Scalar* x;
  const Scalar *d, *b;
  Scalar step;

  KOKKOS_FUNCTION Scalar load(int i) const { return step * d[i] * b[i]; }
  KOKKOS_FUNCTION Sums<Scalar, 0> store(int i, Scalar value) const {
    x[i] = value;
    return {};
  }
};

template <class Scalar, class LO, class GO, class Node>
struct Smoother {
  using Vector = Tpetra::Vector<Scalar, LO, GO, Node>;
  using MultiVector = Tpetra::MultiVector<Scalar, LO, GO, Node>;

  struct Step {
    Scalar momentum, step;
  };

  void run(const OperatorRef<Scalar, LO, GO, Node>& A, const MultiVector& B, MultiVector& X, const int* stopped) {
    const int length = lengthOf(B), count = static_cast<int>(steps.size());
    const Scalar* d = readable(inverse.on(A->getDomainMap()));
    for (std::size_t j = 0; j < B.getNumVectors(); ++j) {
      const Scalar* b = readable(B, j);
      Scalar* result = fromZero ? overwritable(X, j) : writable(X, j);
      // Iterate k, before step k, is in vector k % 2; the last step writes the result.
      const auto iterate = [&](int k) -> Vector& { return iterates[k % 2].on(A->getDomainMap()); };
      const auto place = [&](int k) { return k == count ? result : writable(iterate(k)); };
      if (fromZero) {
        runPointwise<Node>("Hedra::scale by diagonal", {}, nullptr, length,
                           FirstStep<Scalar>{{{}, stopped}, place(1), d, b, steps[0].step});
      } else {
        VectorKernels<Scalar, Node>::copy({}, length, place(0), result);
      }
      for (int k = fromZero ? 1 : 0; k < count; ++k) {
        const bool previousIsZero = steps[k].momentum == 0 || (fromZero && k == 1);
        A.sweep(iterate(k), SmoothPass<Scalar>{{{}, stopped},
                                               place(k + 1),
                                               place(k),
                                               previousIsZero ? nullptr : place(k - 1),
                                               b,
                                               d,
                                               steps[k].momentum,
                                               steps[k].step});
      }
    }
  }

  std::vector<Step> steps;
  bool fromZero = true;
  LazyVector<Vector> inverse{"Hedra::inverse diagonal"};
  std::array<LazyVector<Vector>, 2> iterates{LazyVector<Vector>("Hedra::iterate"),
                                             LazyVector<Vector>("Hedra::iterate")};
};

}  // namespace Hedra::Detail
