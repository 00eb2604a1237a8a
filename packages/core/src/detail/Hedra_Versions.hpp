#pragma once
// Everything that differs between the versions of Trilinos and the back ends of Kokkos.

#include <Trilinos_version.h>

#include <Kokkos_Core.hpp>
#include <Teuchos_RCP.hpp>
#include <Tpetra_Access.hpp>
#include <Tpetra_Details_Behavior.hpp>

#define HEDRA_TRILINOS_AT_LEAST(major, minor) (TRILINOS_MAJOR_MINOR_VERSION >= (major)*10000 + (minor)*100)

#if HEDRA_TRILINOS_AT_LEAST(14, 0)
#define HEDRA_SORT_CRS_HEADER <KokkosSparse_SortCrs.hpp>
#define HEDRA_SORT_CRS_GRAPH KokkosSparse::sort_crs_graph
#else
#define HEDRA_SORT_CRS_HEADER <KokkosKernels_SparseUtils.hpp>
#define HEDRA_SORT_CRS_GRAPH KokkosKernels::Impl::sort_crs_graph
#endif

// HEDRA_ON_GPU is 1 while the compiler makes a function's GPU body.
#if defined(__CUDA_ARCH__) || defined(__HIP_DEVICE_COMPILE__) || defined(__SYCL_DEVICE_ONLY__)
#define HEDRA_ON_GPU 1
#define HEDRA_UNROLL _Pragma("unroll")
#define HEDRA_ROLLED _Pragma("unroll 1")
#else
#define HEDRA_ON_GPU 0
#define HEDRA_UNROLL
#define HEDRA_ROLLED
#endif

#if defined(__GNUC__) && !defined(__clang__) && !defined(__CUDACC__)
#define HEDRA_INDEPENDENT_ITERATIONS _Pragma("GCC ivdep")
#else
#define HEDRA_INDEPENDENT_ITERATIONS
#endif

namespace Hedra::Detail {

#if KOKKOS_VERSION >= 30700
namespace Math = Kokkos;
#else
namespace Math = Kokkos::Experimental;
#endif

template <class Exec>
inline constexpr bool isGpu = !Kokkos::SpaceAccessibility<Exec, Kokkos::HostSpace>::accessible;

// Host memory that kernels can read and write.
#if KOKKOS_VERSION >= 40000
using PinnedSpace = Kokkos::SharedHostPinnedSpace;
#elif defined(KOKKOS_ENABLE_CUDA)
using PinnedSpace = Kokkos::CudaHostPinnedSpace;
#elif defined(KOKKOS_ENABLE_HIP)
using PinnedSpace = Kokkos::Experimental::HIPHostPinnedSpace;
#else
using PinnedSpace = Kokkos::HostSpace;
#endif

template <class Exec>
bool sameInstance([[maybe_unused]] const Exec& a, [[maybe_unused]] const Exec& b) {
#if KOKKOS_VERSION >= 40100
  return a == b;
#else
#ifdef KOKKOS_ENABLE_CUDA
  if constexpr (std::is_same_v<Exec, Kokkos::Cuda>) return a.cuda_stream() == b.cuda_stream();
#endif
  return !isGpu<Exec>;
#endif
}

inline bool mpiReadsDeviceMemory() {
#if HEDRA_TRILINOS_AT_LEAST(14, 0)
  return Tpetra::Details::Behavior::assumeMpiIsGPUAware();
#else
  return Tpetra::Details::Behavior::assumeMpiIsCudaAware();
#endif
}

template <class Map>
int localSize(const Map& map) {
#if HEDRA_TRILINOS_AT_LEAST(13, 4)
  return static_cast<int>(map.getLocalNumElements());
#else
  return static_cast<int>(map.getNodeNumElements());
#endif
}

// Trilinos 13 copies a new graph's columns and a new matrix's values to the host, which takes longer than the rest of
// a set-up. Hedra hands them over afterwards, marked as current on the device. Tpetra's debug checks need them at once.
template <class Exec>
bool defersHostCopy() {
  return !HEDRA_TRILINOS_AT_LEAST(14, 0) && isGpu<Exec> && !Tpetra::Details::Behavior::debug();
}

template <class Dual, class View>
Dual currentOnDevice(const View& view) {
  Dual dual(view, typename Dual::t_host(Kokkos::view_alloc(Kokkos::WithoutInitializing, view.label() + " (host)"),
                                        view.size()));
  dual.modify_device();
  return dual;
}

template <class CrsGraph>
class GraphAccess : public CrsGraph {
  using Local = typename CrsGraph::local_graph_device_type;
  static bool defers() { return defersHostCopy<typename CrsGraph::execution_space>(); }

 public:
  template <class... Maps>
  explicit GraphAccess(const Local& local, const Maps&... maps)
      : CrsGraph(defers() ? Local(typename Local::entries_type(), local.row_map) : local, maps...) {
#if !HEDRA_TRILINOS_AT_LEAST(14, 0)
    if (!defers()) return;
    this->lclIndsUnpacked_wdv = this->lclIndsPacked_wdv = typename CrsGraph::local_inds_wdv_type(
        currentOnDevice<typename CrsGraph::local_inds_dualv_type>(local.entries));
#endif
  }
};

// A CrsMatrix as Hedra needs it. Trilinos 13 keeps the two things that this takes protected: access to the values that
// does not mark the host's copy stale, and the reset of the cached Frobenius norm.
template <class CrsMatrix>
class CrsAccess : public CrsMatrix {
  using Values = typename CrsMatrix::local_matrix_device_type::values_type;

 public:
#if HEDRA_TRILINOS_AT_LEAST(14, 0)
  using CrsMatrix::CrsMatrix;

  template <class Access>
  static auto* values(const CrsMatrix& A, Access access) {
    return const_cast<CrsMatrix&>(A).getLocalValuesDevice(access).data();
  }
  static void forgetNorm(const CrsMatrix&) {}
#else
  CrsAccess(const Teuchos::RCP<const typename CrsMatrix::crs_graph_type>& graph, const Values& values)
      : CrsMatrix(graph, defersHostCopy<typename CrsMatrix::execution_space>() ? Values() : values) {
    if (!defersHostCopy<typename CrsMatrix::execution_space>()) return;
    this->valuesUnpacked_wdv = this->valuesPacked_wdv =
        typename CrsMatrix::values_wdv_type(currentOnDevice<typename CrsMatrix::values_dualv_type>(values));
  }

  template <class Access>
  static auto* values(const CrsMatrix& A, Access access) {
    return (const_cast<CrsMatrix&>(A).*(&CrsAccess::valuesPacked_wdv)).getDeviceView(access).data();
  }
  static void forgetNorm(const CrsMatrix& A) { (const_cast<CrsMatrix&>(A).*(&CrsAccess::clearGlobalConstants))(); }
#endif
};

}  // namespace Hedra::Detail
