#pragma once
// Cache lines, and hints that bring them in early.

#include <cstdint>

#include "Hedra_Config.hpp"
#include "detail/Hedra_Versions.hpp"

namespace Hedra::Detail {

inline constexpr int gpuCacheLine = 128, cpuCacheLine = 64;

// The items in a CPU's cache line.
template <class T>
inline constexpr int perLine = cpuCacheLine / sizeof(T);

// The place of an address within a GPU's cache line, in items.
template <class T>
KOKKOS_FORCEINLINE_FUNCTION int placeInLine(const T* address) {
  return static_cast<int>(reinterpret_cast<std::uintptr_t>(address) % gpuCacheLine / sizeof(T));
}

// Asks for an address, which need not be valid, to be brought into the cache. It is only a hint.
KOKKOS_FORCEINLINE_FUNCTION void prefetch([[maybe_unused]] const void* address, [[maybe_unused]] int bytesAhead = 0) {
  [[maybe_unused]] const std::uintptr_t place = reinterpret_cast<std::uintptr_t>(address) + bytesAhead;
#if defined(__CUDA_ARCH__) && HEDRA_ENABLE_CUDA_LAUNCH
  asm volatile("prefetch.global.L2 [%0];" ::"l"(place));
#elif !HEDRA_ON_GPU
  __builtin_prefetch(reinterpret_cast<const void*>(place));  // NOLINT(performance-no-int-to-ptr)
#endif
}

// How far ahead of its reads a CPU thread asks for a matrix. Its own prefetcher gets as little as a third of the
// bandwidth, and less than two pages ahead gets little more than half.
inline constexpr int streamAhead = 16 * 1024;

// On a CPU, asks for as many items as a run has, some bytes ahead of it.
template <class T>
KOKKOS_FORCEINLINE_FUNCTION void prefetchRun(const T* run, int length, int bytesAhead) {
  for (int k = 0; !HEDRA_ON_GPU && k < length; k += perLine<T>) prefetch(run + k, bytesAhead);
}

}  // namespace Hedra::Detail
