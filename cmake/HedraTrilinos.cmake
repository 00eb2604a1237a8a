# Finds Trilinos, for Hedra's own build and for projects that use an installed Hedra.
include(CheckCXXSymbolExists)

# Makes the imported target Hedra::trilinos_<package>, which stands for one package of Trilinos in any version.
function(hedra_import_trilinos_package package)
  set(target Hedra::trilinos_${package})
  if(TARGET ${target})
    return()
  endif()
  if(NOT package IN_LIST Trilinos_PACKAGE_LIST AND NOT EXISTS "${Trilinos_DIR}/../${package}/${package}Config.cmake")
    message(
      FATAL_ERROR
        "Hedra needs the Trilinos package ${package}, but the Trilinos in ${Trilinos_DIR} was built without it. "
        "Rebuild Trilinos with -DTrilinos_ENABLE_${package}=ON, or set Trilinos_ROOT to one that has it, in a fresh "
        "build folder. On Debian, cmake/quickstart installs what is missing.")
  endif()
  if(NOT TARGET ${package}::all_libs)
    find_package(${package} REQUIRED CONFIG PATHS "${Trilinos_DIR}/../${package}" NO_DEFAULT_PATH)
  endif()
  add_library(${target} INTERFACE IMPORTED)
  if(TARGET ${package}::all_libs)
    target_link_libraries(${target} INTERFACE ${package}::all_libs)
  else()
    target_include_directories(${target} INTERFACE ${${package}_INCLUDE_DIRS})
    target_link_libraries(${target} INTERFACE ${${package}_LIBRARIES})
  endif()
  target_link_libraries(${target} INTERFACE MPI::MPI_CXX)
  # Kokkos Kernels 3.4 has a mistake in a template that nobody instantiates, and GCC refuses those since version 15.
  if(Trilinos_VERSION VERSION_LESS 16.1 AND CMAKE_CXX_COMPILER_VERSION VERSION_GREATER_EQUAL 15)
    target_compile_options(${target} INTERFACE $<$<COMPILE_LANG_AND_ID:CXX,GNU>:-Wno-template-body>)
  endif()
endfunction()

# Fails with advice if the compiler or its flags cannot build this Trilinos's kernels.
function(hedra_check_trilinos)
  if(Trilinos_VERSION VERSION_LESS 13.2)
    message(FATAL_ERROR "Hedra needs Trilinos 13.2 or later, but found ${Trilinos_VERSION} in ${Trilinos_DIR}. "
                        "Set Trilinos_ROOT to a newer one, in a fresh build folder.")
  endif()
  foreach(package Tpetra Belos Ifpack2)
    hedra_import_trilinos_package(${package})
  endforeach()
  if(HEDRA_TRILINOS_CHECKED)
    return()
  endif()
  # nvcc accepts no GCC this new as its host compiler.
  check_cxx_symbol_exists(__CUDACC__ "" HEDRA_COMPILER_IS_NVCC)
  if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 16 AND NOT HEDRA_COMPILER_IS_NVCC)
    message(FATAL_ERROR "Hedra needs GCC 16 or later, but ${CMAKE_CXX_COMPILER} is ${CMAKE_CXX_COMPILER_VERSION}. "
                        "Set CMAKE_CXX_COMPILER to a newer one, in a fresh build folder.")
  endif()
  set(CMAKE_TRY_COMPILE_TARGET_TYPE STATIC_LIBRARY)
  try_compile(
    compiles SOURCES "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/HedraCheck.cpp" NO_CACHE
    LINK_LIBRARIES Hedra::trilinos_Tpetra
    CXX_STANDARD 17
    OUTPUT_VARIABLE log)
  if(NOT compiles)
    string(REGEX MATCH "[^\n]*error[^\n]*" first "${log}")
    message(
      FATAL_ERROR
        "The compiler ${CMAKE_CXX_COMPILER} cannot build a kernel against the Trilinos in ${Trilinos_DIR}:\n"
        " ${first}\n"
        "Configure in a fresh build folder with the compiler and flags of that Trilinos:\n"
        " -DCMAKE_CXX_COMPILER=${Trilinos_CXX_COMPILER} -DCMAKE_CXX_FLAGS=\"${Trilinos_CXX_COMPILER_FLAGS}\"\n"
        "For CUDA the compiler is Kokkos's nvcc_wrapper, or an MPI wrapper around it.")
  endif()
  set(HEDRA_TRILINOS_CHECKED ON CACHE INTERNAL "")
endfunction()

# hedra_find_trilinos([BUILT_WITH <version> <folder>]). An installed Hedra names the Trilinos that it was built with,
# which is the one taken unless the user has chosen another.
macro(hedra_find_trilinos)
  cmake_parse_arguments(hedra "" "" BUILT_WITH ${ARGN})
  list(POP_FRONT hedra_BUILT_WITH hedra_trilinos_version hedra_trilinos_dir)
  set(MPI_CXX_SKIP_MPICXX ON)
  find_package(MPI REQUIRED COMPONENTS CXX)
  find_package(Trilinos QUIET CONFIG OPTIONAL_COMPONENTS Tpetra Belos Ifpack2 HINTS ${hedra_trilinos_dir})
  if(NOT Trilinos_DIR)
    message(FATAL_ERROR "Hedra needs Trilinos, and found none. Set Trilinos_ROOT to its prefix, or on Debian run "
                        "cmake/quickstart.")
  endif()
  if(hedra_trilinos_version AND NOT Trilinos_VERSION VERSION_EQUAL hedra_trilinos_version)
    message(FATAL_ERROR "This Hedra was built with Trilinos ${hedra_trilinos_version} in ${hedra_trilinos_dir}, but "
                        "${Trilinos_DIR} has ${Trilinos_VERSION}. Set Trilinos_DIR to the first, or rebuild Hedra.")
  endif()
  hedra_check_trilinos()
endmacro()

# The option HEDRA_ENABLE_<PACKAGE>, which is on by default where Trilinos has the package.
macro(hedra_optional_trilinos_package package help)
  string(TOUPPER HEDRA_ENABLE_${package} hedra_option)
  if(EXISTS "${Trilinos_DIR}/../${package}/${package}Config.cmake")
    option(${hedra_option} "${help}" ON)
  else()
    option(${hedra_option} "${help}" OFF)
  endif()
  if(${hedra_option})
    hedra_import_trilinos_package(${package})
  endif()
endmacro()
