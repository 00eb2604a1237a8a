#pragma once
/// \file
/// Numbers that live on the device.

#include <memory>

#include "Hedra_Types.hpp"

namespace Hedra {

template <class Scalar, class Node>
class DeviceScalar;

namespace Detail {

// A kernel's view of a number from the host or the device.
template <class Scalar>
struct ScalarOperand {
  const Scalar* device = nullptr;
  Scalar host = 0;

  KOKKOS_FORCEINLINE_FUNCTION Scalar operator()() const { return device != nullptr ? *device : host; }
};

enum class Arithmetic { Plus, Minus, Times, Over, Root, Magnitude, Larger, Smaller };

// What Hedra's own kernels need of a DeviceScalar.
template <class Scalar, class Node>
struct ScalarAccess {
  using Value = DeviceScalar<Scalar, Node>;

  // A scalar whose place on the device the caller's kernel fills.
  static std::pair<Value, Scalar*> result();
  static ScalarOperand<Scalar> operand(const Value& a) { return {a.device_.get(), a.host_}; }
  static Value compute(Arithmetic operation, const Value& a, const Value& b);
};

}  // namespace Detail

/// A number that stays on the device, such as the result of a dot product. Arithmetic on it is queued on the default
/// execution-space instance: only value() waits. It has value semantics, so a copy keeps its number when the original
/// is assigned to. Its place comes from a pool, so a loop that makes and drops scalars stops allocating after its
/// first round. All calls are local.
template <class Scalar = DefaultScalar, class Node = DefaultNode>
class DeviceScalar {
  using Access = Detail::ScalarAccess<Scalar, Node>;
  using Arithmetic = Detail::Arithmetic;

 public:
  /// A number from the host. It travels with each kernel that uses it.
  DeviceScalar(Scalar value = 0) : host_(value) {}

  /// Waits for the device and returns the number.
  Scalar value() const;

  /// A functor for the user's kernels on the default instance: `reader()` is the number. Keep this scalar, unchanged,
  /// until they are launched.
  Detail::ScalarOperand<Scalar> reader() const { return Access::operand(*this); }

  /// \name Arithmetic
  /// Either operand may be a plain number.
  ///@{
  using Self = DeviceScalar;
  friend Self operator+(const Self& a, const Self& b) { return Access::compute(Arithmetic::Plus, a, b); }
  friend Self operator-(const Self& a, const Self& b) { return Access::compute(Arithmetic::Minus, a, b); }
  friend Self operator*(const Self& a, const Self& b) { return Access::compute(Arithmetic::Times, a, b); }
  friend Self operator/(const Self& a, const Self& b) { return Access::compute(Arithmetic::Over, a, b); }
  friend Self operator-(const Self& a) { return Self(-1) * a; }
  friend Self sqrt(const Self& a) { return Access::compute(Arithmetic::Root, a, {}); }
  friend Self abs(const Self& a) { return Access::compute(Arithmetic::Magnitude, a, {}); }
  friend Self max(const Self& a, const Self& b) { return Access::compute(Arithmetic::Larger, a, b); }
  friend Self min(const Self& a, const Self& b) { return Access::compute(Arithmetic::Smaller, a, b); }
  Self& operator+=(const Self& b) { return *this = *this + b; }
  Self& operator-=(const Self& b) { return *this = *this - b; }
  Self& operator*=(const Self& b) { return *this = *this * b; }
  Self& operator/=(const Self& b) { return *this = *this / b; }
  ///@}

 private:
  friend Access;
  std::shared_ptr<const Scalar> device_;
  Scalar host_;
};

}  // namespace Hedra
