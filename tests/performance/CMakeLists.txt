hedra_add_program(
  hedra-bench
  USES Hedra::all_libs
  SOURCES AssemblyCases.cpp FieldCases.cpp Harness.cpp Main.cpp PetscPeer.cpp Problems.cpp SolverCases.cpp VendorPeer.cpp)
target_include_directories(hedra-bench PRIVATE ..)
set_target_properties(hedra-bench PROPERTIES UNITY_BUILD_MODE GROUP)
set_source_files_properties(AssemblyCases.cpp Harness.cpp Main.cpp Problems.cpp PROPERTIES UNITY_GROUP assembly)
set_source_files_properties(FieldCases.cpp PetscPeer.cpp SolverCases.cpp VendorPeer.cpp PROPERTIES UNITY_GROUP solvers)

find_package(PkgConfig QUIET)
if(CMAKE_CXX_FLAGS MATCHES "-arch=sm_|extended-lambda" OR "CUDA" IN_LIST Kokkos_DEVICES)
  target_link_libraries(hedra-bench PRIVATE cusparse cublas)
  target_compile_definitions(hedra-bench PRIVATE DISABLE_CUSPARSE_DEPRECATED)
elseif(PKG_CONFIG_FOUND AND NOT CMAKE_CXX_FLAGS MATCHES "openmp" AND NOT "OPENMP" IN_LIST Kokkos_DEVICES)
  # PETSc has no threads to compare. And Debian's loads Debian's Trilinos, which must not meet another in one process.
  pkg_check_modules(PETSc QUIET IMPORTED_TARGET PETSc)
endif()
target_compile_definitions(hedra-bench PRIVATE HEDRA_BENCH_PETSC=$<BOOL:${PETSc_FOUND}>)
if(PETSc_FOUND)
  target_link_libraries(hedra-bench PRIVATE PkgConfig::PETSc)
endif()

if(HEDRA_BUILD_TESTS)
  # Not for its times: the benchmark checks each result against its peers'.
  hedra_add_mpi_test(benchmark LABEL performance RANKS 1 2 COMMAND $<TARGET_FILE:hedra-bench> --n=9 --json)
endif()
