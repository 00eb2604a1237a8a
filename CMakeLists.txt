cmake_minimum_required(VERSION 4.4)
set(hedra_cmake_version ${CMAKE_MINIMUM_REQUIRED_VERSION}) # Finding Trilinos overwrites that variable.
project(
  Hedra
  VERSION 0.1.0
  DESCRIPTION "Resident assembly, operators and solvers for Trilinos"
  LANGUAGES C CXX)

option(HEDRA_BUILD_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})
option(HEDRA_BUILD_EXAMPLES "Build the examples" ${PROJECT_IS_TOP_LEVEL})
option(HEDRA_BUILD_BENCHMARK "Build hedra-bench" ${PROJECT_IS_TOP_LEVEL})
option(HEDRA_WARNINGS_AS_ERRORS "Treat compiler warnings as errors" OFF)
option(HEDRA_ENABLE_CUDA_LAUNCH "On CUDA, launch hot kernels directly and not through Kokkos" ON)
set(HEDRA_TEST_DATA "" CACHE PATH "A folder with matrices/ and decks/ for the tests on public files")

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)

include(GNUInstallDirs)
include(cmake/HedraTrilinos.cmake)
include(cmake/HedraTargets.cmake)

hedra_find_trilinos()
hedra_optional_trilinos_package(MueLu "Offer MueLu as a preconditioner")
hedra_optional_trilinos_package(Stratimikos "Offer Hedra's solver to Stratimikos")

add_subdirectory(packages)
include(cmake/HedraInstall.cmake)
enable_testing()
if(HEDRA_BUILD_TESTS OR HEDRA_BUILD_EXAMPLES)
  include(cmake/HedraTesting.cmake)
endif()
if(HEDRA_BUILD_TESTS)
  add_subdirectory(tests)
endif()
if(HEDRA_BUILD_BENCHMARK)
  add_subdirectory(tests/performance)
endif()
# Last, so that their short compilations keep the cores busy at the end of a build.
if(HEDRA_BUILD_EXAMPLES)
  add_subdirectory(examples)
endif()
