#include "detail/Hedra_VectorKernels.hpp"

#include "detail/Hedra_Instantiate.hpp"
#include "detail/Hedra_Pointwise.hpp"

namespace Hedra::Detail {
namespace {

template <class Scalar>
struct DotPass : PassBase<Scalar, 1> {
  const Scalar *x, *y;
  Scalar* result;

  KOKKOS_FUNCTION Scalar load(int i) const { return x[i] * y[i]; }
  KOKKOS_FUNCTION Sums<Scalar, 1> store(int, Scalar product) const { return {{product}}; }
  KOKKOS_FUNCTION void finish(const Sums<Scalar, 1>& totals) const { *result = totals[0]; }
};

template <class Scalar>
struct NormPass : PassBase<Scalar, 3> {
  const Scalar* x;
  Scalar* result;

  KOKKOS_FUNCTION Scalar load(int i) const { return x[i]; }
  KOKKOS_FUNCTION Sums<Scalar, 3> store(int, Scalar value) const { return Squares<Scalar>::of(value); }
  KOKKOS_FUNCTION void finish(const Sums<Scalar, 3>& totals) const { *result = Squares<Scalar>::norm(totals); }
};

template <class Scalar>
struct UpdatePass : PassBase<Scalar, 0> {
  Scalar* y;
  const Scalar *weights, *x;
  ScalarOperand<Scalar> alphaSource, betaSource;
  Scalar alpha = 0, beta = 0;

  KOKKOS_FUNCTION bool begin() {
    alpha = alphaSource();
    beta = betaSource();
    return true;
  }
  KOKKOS_FUNCTION Scalar load(int i) const {
    const Scalar term = alpha * (weights != nullptr ? weights[i] * x[i] : x[i]);
    return beta == 0 ? term : term + beta * y[i];
  }
  KOKKOS_FUNCTION Sums<Scalar, 0> store(int i, Scalar value) const {
    y[i] = value;
    return {};
  }
};

template <class Scalar>
struct FillPass : PassBase<Scalar, 0> {
  Scalar* y;
  Scalar value;

  KOKKOS_FUNCTION Scalar load(int) const { return value; }
  KOKKOS_FUNCTION Sums<Scalar, 0> store(int i, Scalar loaded) const {
    y[i] = loaded;
    return {};
  }
};

}  // namespace

template <class Scalar, class Node>
void VectorKernels<Scalar, Node>::dot(const Comm* comm, int length, const Scalar* x, const Scalar* y, Scalar* result) {
  runPointwise<Node>("Hedra::dot", {}, comm, length, DotPass<Scalar>{{}, x, y, result});
}

template <class Scalar, class Node>
void VectorKernels<Scalar, Node>::norm(const Comm* comm, int length, const Scalar* x, Scalar* result) {
  runPointwise<Node>("Hedra::norm", {}, comm, length, NormPass<Scalar>{{}, x, result});
}

template <class Scalar, class Node>
void VectorKernels<Scalar, Node>::update(const Exec& exec, int length, Scalar* y, Operand alpha, const Scalar* weights,
                                         const Scalar* x, Operand beta) {
  runPointwise<Node>("Hedra::update", exec, nullptr, length, UpdatePass<Scalar>{{}, y, weights, x, alpha, beta});
}

template <class Scalar, class Node>
void VectorKernels<Scalar, Node>::fill(const Exec& exec, std::size_t length, Scalar* y, Scalar value) {
  constexpr std::size_t piece = 1U << 30U;
  for (std::size_t first = 0; first < length; first += piece) {
    runPointwise<Node>("Hedra::fill", exec, nullptr, static_cast<int>(std::min(piece, length - first)),
                       FillPass<Scalar>{{}, y + first, value});
  }
}

#define HEDRA_INSTANCE(S, N) template struct VectorKernels<S, N>;
HEDRA_INSTANTIATE_SN
#undef HEDRA_INSTANCE

}  // namespace Hedra::Detail
