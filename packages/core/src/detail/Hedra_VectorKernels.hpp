#pragma once
// The vector kernels that all packages share, on device pointers. Results stay on the device.

#include "Hedra_DeviceScalar.hpp"

namespace Hedra::Detail {

template <class Scalar, class Node>
struct VectorKernels {
  using Exec = typename Node::execution_space;
  using Operand = ScalarOperand<Scalar>;

  // Collective over comm unless it is null; on the default instance.
  static void dot(const Comm* comm, int length, const Scalar* x, const Scalar* y, Scalar* result);
  static void norm(const Comm* comm, int length, const Scalar* x, Scalar* result);

  // y = alpha weights x + beta y, entry by entry. Null weights are ones. A beta of zero overwrites.
  static void update(const Exec& exec, int length, Scalar* y, Operand alpha, const Scalar* weights, const Scalar* x,
                     Operand beta);

  static void update(const Exec& exec, int length, Scalar* y, Scalar alpha, const Scalar* x, Scalar beta) {
    update(exec, length, y, {nullptr, alpha}, nullptr, x, {nullptr, beta});
  }
  static void copy(const Exec& exec, int length, Scalar* y, const Scalar* x) { update(exec, length, y, 1, x, 0); }
  static void fill(const Exec& exec, std::size_t length, Scalar* y, Scalar value);
};

}  // namespace Hedra::Detail
