// Compiles only if this compiler, with these flags, suits the Trilinos that was found.
#include <TpetraCore_config.h>

#include <Kokkos_Core.hpp>

#if defined(KOKKOS_ENABLE_CUDA) && !defined(__CUDACC__)
#error "This Trilinos is built for CUDA, but the compiler is not a CUDA compiler."
#endif
#if defined(KOKKOS_ENABLE_OPENMP) && !defined(_OPENMP)
#error "This Trilinos is built for OpenMP, but the compiler's OpenMP flag is missing."
#endif
#ifndef HAVE_TPETRACORE_MPI
#error "Hedra needs a Trilinos built with TPL_ENABLE_MPI=ON."
#endif
#ifndef HAVE_TPETRA_EXPLICIT_INSTANTIATION
#error "Hedra needs a Trilinos built with Trilinos_ENABLE_EXPLICIT_INSTANTIATION=ON."
#endif

void kernel(const Kokkos::View<int*>& x) {
  Kokkos::parallel_for(
      x.size(), KOKKOS_LAMBDA(int i) { x(i) = i; });
}
