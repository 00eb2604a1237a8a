#pragma once
// The events that the transfer log hears: Kokkos's, through its tool callbacks, and Hedra's own.

#include <Kokkos_Core.hpp>
#include <chrono>

#include "Hedra_TransferLog.hpp"

namespace Hedra::Detail {

using EventKind = Tally Transfers::*;

// Hears events from construction to destruction.
class Listener {
 public:
  Listener();
  Listener(const Listener&) = delete;
  Listener& operator=(const Listener&) = delete;
  virtual ~Listener();

  virtual void hear(EventKind kind, std::size_t bytes, const char* array) = 0;
  virtual void hearWait(double /*seconds*/) {}
};

void note(EventKind kind, std::size_t bytes, const char* array = "");
void noteWait(double seconds);

// Every wait of Hedra's for the device goes through here.
template <class Exec>
void wait(const Exec& exec) {
  const auto start = std::chrono::steady_clock::now();
  exec.fence();
  noteWait(std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count());
}

// Stands for all instances and streams in wait().
struct WholeDevice {
  static void fence() { Kokkos::fence(); }
};

// While one exists, copies count as buffers and not as arrays.
struct BufferCopies {
  BufferCopies();
  BufferCopies(const BufferCopies&) = delete;
  BufferCopies& operator=(const BufferCopies&) = delete;
  ~BufferCopies();
};

// Brings a few bytes of status to the host, after all work on exec.
template <class Exec, class T>
void fetch(const Exec& exec, const T* device, T* host, std::size_t count = 1) {
  const auto start = std::chrono::steady_clock::now();
  const BufferCopies buffers;
  Kokkos::deep_copy(exec, Kokkos::View<T*, Kokkos::HostSpace, Kokkos::MemoryUnmanaged>(host, count),
                    Kokkos::View<const T*, typename Exec::memory_space, Kokkos::MemoryUnmanaged>(device, count));
  exec.fence();
  noteWait(std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count());
}

template <class Exec, class T>
T fetch(const Exec& exec, const T* device) {
  T host{};
  fetch(exec, device, &host);
  return host;
}

}  // namespace Hedra::Detail
