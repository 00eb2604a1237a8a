#pragma once
/// \file
/// Ordering work between execution-space instances.

#include "detail/Hedra_CudaTeams.hpp"
#include "detail/Hedra_Events.hpp"

namespace Hedra {

/// Local. Work given to `later` from now on starts only when the work given to `earlier` so far is done.
/// On CUDA the host does not wait; elsewhere it waits for `earlier`.
template <class ExecutionSpace>
void orderAfter(const ExecutionSpace& later, const ExecutionSpace& earlier) {
  if (Detail::sameInstance(later, earlier)) return;
  if constexpr (Detail::usesCudaDirectly<ExecutionSpace>) {
    Detail::CudaLauncher<ExecutionSpace>::orderAfter(later, earlier);
  } else {
    Detail::wait(earlier);
  }
}

namespace Detail {

// Device scalars and the scratch of reductions belong to the default instance. Work on another instance that uses
// them is launched inside one of these, which gives it its turn in the default instance's order.
template <class Exec>
class DefaultInstanceTurn {
 public:
  explicit DefaultInstanceTurn(const Exec& exec) : exec_(exec) { orderAfter(exec_, Exec()); }
  DefaultInstanceTurn(const DefaultInstanceTurn&) = delete;
  DefaultInstanceTurn& operator=(const DefaultInstanceTurn&) = delete;
  ~DefaultInstanceTurn() noexcept(false) { orderAfter(Exec(), exec_); }

 private:
  const Exec& exec_;
};

// Runs work that knows only the default instance as if it had been given to exec.
template <class Exec, class Work>
void onDefaultInstance(const Exec& exec, const Work& work) {
  orderAfter(Exec(), exec);
  work();
  orderAfter(exec, Exec());
}

}  // namespace Detail
}  // namespace Hedra
