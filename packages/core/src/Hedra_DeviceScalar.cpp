#include "Hedra_DeviceScalar.hpp"

#include "detail/Hedra_Arrays.hpp"
#include "detail/Hedra_Instantiate.hpp"
#include "detail/Hedra_Pointwise.hpp"

namespace Hedra {
namespace Detail {
namespace {

// A place may be handed out again while kernels that read it are still queued, as its next writer queues behind them.
template <class Scalar, class Node>
struct ScalarPool {
  Scalar* take() {
    if (unused.empty()) {
      const auto& block = blocks.emplace_back("Hedra::device scalars", std::size_t{256} << blocks.size());
      for (std::size_t i = 0; i < block.size(); ++i) unused.push_back(block.data() + i);
    }
    Scalar* place = unused.back();
    unused.pop_back();
    return place;
  }

  std::vector<DeviceArray<Scalar, Node>> blocks;
  std::vector<Scalar*> unused;
};

template <class Scalar>
struct Compute {
  Arithmetic operation;
  ScalarOperand<Scalar> first, second;
  Scalar* result;

  KOKKOS_FUNCTION Scalar evaluate() const {
    const Scalar a = first(), b = second();
    switch (operation) {
      case Arithmetic::Plus: return a + b;
      case Arithmetic::Minus: return a - b;
      case Arithmetic::Times: return a * b;
      case Arithmetic::Over: return a / b;
      case Arithmetic::Root: return Math::sqrt(a);
      case Arithmetic::Magnitude: return Math::fabs(a);
      case Arithmetic::Larger: return a > b || Math::isnan(a) ? a : b;
      default: return a < b || Math::isnan(a) ? a : b;
    }
  }
  KOKKOS_FUNCTION void operator()(int) const { *result = evaluate(); }
};

}  // namespace

template <class Scalar, class Node>
auto ScalarAccess<Scalar, Node>::result() -> std::pair<Value, Scalar*> {
  const auto& pool = untilFinalize<ScalarPool<Scalar, Node>>();
  Scalar* place = pool->take();
  Value value;
  value.device_ = std::shared_ptr<Scalar>(place, [owner = std::weak_ptr(pool)](Scalar* returned) {
    if (const auto alive = owner.lock()) alive->unused.push_back(returned);
  });
  return {std::move(value), place};
}

template <class Scalar, class Node>
auto ScalarAccess<Scalar, Node>::compute(Arithmetic operation, const Value& a, const Value& b) -> Value {
  if (!a.device_ && !b.device_) return Compute<Scalar>{operation, operand(a), operand(b), nullptr}.evaluate();
  auto [value, place] = result();
  forEach<Node>("Hedra::scalar arithmetic", {}, 1, Compute<Scalar>{operation, operand(a), operand(b), place});
  return value;
}

}  // namespace Detail

template <class Scalar, class Node>
Scalar DeviceScalar<Scalar, Node>::value() const {
  if (!device_) return host_;
  Detail::requireInitialised("DeviceScalar::value");
  return Detail::fetch(typename Node::execution_space(), device_.get());
}

#define HEDRA_INSTANCE(S, N)         \
  template class DeviceScalar<S, N>; \
  template struct Detail::ScalarAccess<S, N>;
HEDRA_INSTANTIATE_SN
#undef HEDRA_INSTANCE

}  // namespace Hedra
