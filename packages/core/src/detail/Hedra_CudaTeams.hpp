#pragma once
// Teams launched by CUDA itself. Hedra_Teams.hpp has the portable twin.
// This one uses four things that Kokkos does not offer: copies into scratch memory that bypass registers, an L1 cache
// that keeps what the scratch memory does not need, synchronisation that is cheaper than barriers and fences, and
// launches that overlap the end of the kernel before.

#include <Kokkos_Core.hpp>
#include <cstdint>
#include <utility>

#include "Hedra_Config.hpp"
#include "Hedra_Error.hpp"
#include "detail/Hedra_Caches.hpp"

namespace Hedra::Detail {

inline constexpr int gpuTeamSize = 128;

template <class Exec>
struct CudaLauncher;

template <class Exec>
inline constexpr bool usesCudaDirectly = false;

#if defined(KOKKOS_ENABLE_CUDA) && HEDRA_ENABLE_CUDA_LAUNCH && CUDART_VERSION >= 11080
#define HEDRA_HAS_CUDA_TEAMS

template <>
inline constexpr bool usesCudaDirectly<Kokkos::Cuda> = true;

inline void checkCuda(cudaError_t status) {
  if (status != cudaSuccess) throw Error(std::string("CUDA reports: ") + cudaGetErrorString(status));
}

struct CudaTeam {
  static constexpr int size = gpuTeamSize;
  int index, thread;
  void* scratch;

  KOKKOS_FORCEINLINE_FUNCTION void barrier() const {
#ifdef __CUDA_ARCH__
    __syncthreads();
#endif
  }

  KOKKOS_FORCEINLINE_FUNCTION static void syncLanes() {
#ifdef __CUDA_ARCH__
    __syncwarp();
#endif
  }

  KOKKOS_FORCEINLINE_FUNCTION static bool anyLane(bool condition) {
#ifdef __CUDA_ARCH__
    condition = __any_sync(~0U, condition);
#endif
    return condition;
  }

  KOKKOS_FORCEINLINE_FUNCTION static unsigned arrive([[maybe_unused]] unsigned* counter) {
    unsigned earlier = 0;
#if __CUDA_ARCH__ >= 700
    asm volatile("atom.acq_rel.gpu.global.add.u32 %0, [%1], 1;" : "=r"(earlier) : "l"(counter) : "memory");
#elif defined(__CUDA_ARCH__)
#error "Hedra's CUDA launches need compute capability 7.0. Set HEDRA_ENABLE_CUDA_LAUNCH to OFF."
#endif
    return earlier;
  }

  template <class T>
  KOKKOS_FORCEINLINE_FUNCTION T* beginStaging(const T* from, int length, int atByte = 0) const {
    // The copy keeps its source's place within a cache line, so that a warp moves whole lines, 16 bytes a thread.
    constexpr int packet = 16 / sizeof(T);
    const int skew = placeInLine(from), toPacket = -skew & (packet - 1);
    T* to = static_cast<T*>(scratch) + atByte / sizeof(T) + skew;
    const int head = toPacket < length ? toPacket : length, tail = head + (length - head) / packet * packet;
    for (int k = thread * packet - skew; k < tail; k += size * packet) {
      if (k >= head) copy<16>(to + k, from + k);
    }
    if (thread < head) copy<sizeof(T)>(to + thread, from + thread);
    if (tail + thread < length) copy<sizeof(T)>(to + tail + thread, from + tail + thread);
    return to;
  }

  KOKKOS_FORCEINLINE_FUNCTION void endStaging() const {
#if __CUDA_ARCH__ >= 800
    asm volatile("cp.async.wait_all;" ::: "memory");
#endif
    barrier();
  }

 private:
  template <int bytes, class T>
  KOKKOS_FORCEINLINE_FUNCTION static void copy(T* to, const T* from) {
#if __CUDA_ARCH__ >= 800
    const auto shared = static_cast<unsigned>(__cvta_generic_to_shared(to));
    if constexpr (bytes == 16) {
      std::uint64_t evictFirst;  // A matrix streams through once; the cache is worth more to the vectors.
      asm("createpolicy.fractional.L2::evict_first.b64 %0;" : "=l"(evictFirst));
      asm volatile("cp.async.cg.shared.global.L2::cache_hint [%0], [%1], 16, %2;" ::"r"(shared), "l"(from),
                   "l"(evictFirst)
                   : "memory");
    } else {
      asm volatile("cp.async.ca.shared.global [%0], [%1], %2;" ::"r"(shared), "l"(from), "n"(bytes) : "memory");
    }
#else
    for (int k = 0; k < static_cast<int>(bytes / sizeof(T)); ++k) to[k] = from[k];
#endif
  }
};

template <class Body>
__global__ __launch_bounds__(gpuTeamSize,
                             Body::teamsPerMultiprocessor) void runTeams(const __grid_constant__ Body body) {
  extern __shared__ __align__(gpuCacheLine) unsigned char hedraScratch[];
#if __CUDA_ARCH__ >= 900
  cudaGridDependencySynchronize();
  cudaTriggerProgrammaticLaunchCompletion();
#endif
  body(CudaTeam{static_cast<int>(blockIdx.x), static_cast<int>(threadIdx.x), hedraScratch});
}

template <>
struct CudaLauncher<Kokkos::Cuda> {
  template <class Body>
  static void launch(const char* label, const Kokkos::Cuda& exec, int teams, int scratchBytes, const Body& body) {
    static const bool waitsForPredecessor = [] {
      cudaFuncAttributes attributes{};
      checkCuda(cudaFuncGetAttributes(&attributes, runTeams<Body>));
      return attributes.ptxVersion >= 90;
    }();
    leaveTheRestToL1<Body>(exec, scratchBytes);
    cudaLaunchAttribute overlap{};
    overlap.id = cudaLaunchAttributeProgrammaticStreamSerialization;
    overlap.val.programmaticStreamSerializationAllowed = 1;
    checkCuda(start(label, exec, teams, scratchBytes, runTeams<Body>, body, waitsForPredecessor ? &overlap : nullptr));
  }

  template <class Body>
  static cudaError_t start(const char* label, const Kokkos::Cuda& exec, int teams, int scratchBytes,
                           void (*kernel)(Body), const Body& body, cudaLaunchAttribute* attribute) {
    static_assert(sizeof(Body) <= 4096, "A kernel may capture 4 kB at most; put larger data in a Kokkos::View.");
    const cudaLaunchConfig_t config{dim3(teams),        dim3(gpuTeamSize), static_cast<std::size_t>(scratchBytes),
                                    exec.cuda_stream(), attribute,         attribute != nullptr ? 1U : 0U};
    void* arguments[] = {const_cast<Body*>(&body)};

    const bool profiled = Kokkos::Tools::profileLibraryLoaded();
    std::uint64_t id = 0;
    if (profiled) Kokkos::Tools::beginParallelFor(label, Kokkos::Tools::Experimental::device_id(exec), &id);
    const cudaError_t status = cudaLaunchKernelExC(&config, reinterpret_cast<const void*>(kernel), arguments);
    if (profiled) Kokkos::Tools::endParallelFor(id);
    return status;
  }

  static void orderAfter(const Kokkos::Cuda& later, const Kokkos::Cuda& earlier) {
    cudaEvent_t event = nullptr;
    checkCuda(cudaEventCreateWithFlags(&event, cudaEventDisableTiming));
    checkCuda(cudaEventRecord(event, earlier.cuda_stream()));
    checkCuda(cudaStreamWaitEvent(later.cuda_stream(), event));
    checkCuda(cudaEventDestroy(event));
  }

 private:
  // Kokkos sets the device to prefer scratch memory, which leaves an H100's kernels a ninth of its L1 cache. This asks
  // for what the resident teams need, up to a share beyond which more teams gain less than the cache loses.
  template <class Body>
  static void leaveTheRestToL1(const Kokkos::Cuda& exec, int scratchBytes) {
    constexpr int mostPercent = 72;
    static int dividedFor = -1;
    if (std::exchange(dividedFor, scratchBytes) == scratchBytes) return;
    const auto prefer = [](int percent) {
      checkCuda(cudaFuncSetAttribute(runTeams<Body>, cudaFuncAttributePreferredSharedMemoryCarveout, percent));
    };
    prefer(cudaSharedmemCarveoutMaxShared);
    int resident = 0;
    checkCuda(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&resident, runTeams<Body>, gpuTeamSize, scratchBytes));
    const cudaDeviceProp& device = exec.cuda_device_prop();
    const std::size_t needed = resident * (scratchBytes + device.reservedSharedMemPerBlock);
    prefer(std::min(static_cast<int>(100 * needed / device.sharedMemPerMultiprocessor) + 1, +mostPercent));
  }
};

#endif

}  // namespace Hedra::Detail
