#pragma once
/// \file
/// Finding copies between host and device, allocations and waits.

#include <cstdint>
#include <iosfwd>
#include <memory>
#include <string>

#include "Hedra_Types.hpp"
#include "detail/Hedra_Versions.hpp"

namespace Hedra {

/// How often something happened, and the bytes involved.
struct Tally {
  std::int64_t count = 0;  ///< Events.
  std::int64_t bytes = 0;  ///< Their bytes together.
};

/// What happened on this rank during a stage.
struct Transfers {
  Tally toDevice;           ///< Copies to the device through Kokkos, by any code.
  Tally toHost;             ///< Copies to the host through Kokkos, by any code.
  Tally allocations;        ///< Allocations through Kokkos in any memory space, by any code.
  Tally buffersToDevice;    ///< Hedra's halo and reduction buffers on their way to the device.
  Tally buffersToHost;      ///< Hedra's halo, reduction and status buffers on their way to the host.
  Tally messages;           ///< Hedra's halo messages, as sent.
  Tally reductions;         ///< Hedra's reductions across ranks.
  std::int64_t waits = 0;   ///< How often Hedra made the host wait for the device.
  double waitSeconds = 0;   ///< How long those waits took.
  std::int64_t visits = 0;  ///< How often the stage was entered.
  double seconds = 0;       ///< Its wall time.
};

/// Counts transfers by named stage for as long as it lives. It passes every event on to a loaded Kokkos tool, and
/// while no log or ResidentScope exists nothing is hooked. Use it from one thread.
class TransferLog {
 public:
  /// Charges events to a name until it is destroyed. Inside a nested stage they go to the inner one alone.
  /// Both ends wait for the device, so that the time is the stage's own; those waits are not counted.
  class [[nodiscard]] Stage {
   public:
    Stage(const Stage&) = delete;
    Stage& operator=(const Stage&) = delete;
    ~Stage();

   private:
    friend class TransferLog;
    Stage(TransferLog& log, const std::string& name);
    TransferLog& log_;
    std::size_t outer_;
  };

  TransferLog();
  TransferLog(const TransferLog&) = delete;
  TransferLog& operator=(const TransferLog&) = delete;
  ~TransferLog();

  /// Local. Opens a stage; a name that is used again accumulates.
  Stage stage(const std::string& name) { return {*this, name}; }

  /// Local. This rank's counts for a stage that has been opened.
  Transfers operator[](const std::string& name) const;

  /// Local. This rank's counts for all stages and the time between them.
  Transfers total() const;

  /// Collective. Rank 0 prints a line for each of its stages: counts summed over ranks, and the slowest rank's time.
  void print(std::ostream& out, const Comm& comm) const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

/// Collective. Its end throws an Error on all ranks, naming the array, if on any rank Kokkos allocated memory or
/// copied between host and device inside it. Hedra's own halo, reduction and status buffers may cross.
class [[nodiscard]] ResidentScope {
 public:
  /// The name appears in the error.
  ResidentScope(std::string name, RCP<const Comm> comm);
  ResidentScope(const ResidentScope&) = delete;
  ResidentScope& operator=(const ResidentScope&) = delete;
  ~ResidentScope() noexcept(false);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

/// Where current values are.
enum class Residence { Host, Device, Both };

/// Local; moves nothing. Where a Tpetra vector's current values are. Without a separate device it is always Both.
template <class MultiVector>
Residence residence(const MultiVector& x) {
  if (!Detail::isGpu<typename MultiVector::execution_space>) return Residence::Both;
  if (x.need_sync_device()) return Residence::Host;
  return x.need_sync_host() ? Residence::Device : Residence::Both;
}

}  // namespace Hedra
