# A project outside Hedra, which builds the source file in PROGRAM.
cmake_minimum_required(VERSION 4.4)
project(User LANGUAGES CXX)

if(HEDRA_URL)
  include(FetchContent)
  FetchContent_Declare(Hedra GIT_REPOSITORY ${HEDRA_URL} GIT_TAG main)
  FetchContent_MakeAvailable(Hedra)
else()
  find_package(Hedra 0.1 REQUIRED COMPONENTS solvers ${COMPONENT} OPTIONAL_COMPONENTS absent)
  get_target_property(selected Hedra::all_selected_libs INTERFACE_LINK_LIBRARIES)
  if(NOT selected STREQUAL "Hedra::solvers" OR NOT Hedra_solvers_FOUND OR Hedra_absent_FOUND)
    message(FATAL_ERROR "The components are wrong: ${selected}")
  endif()
  find_package(Hedra REQUIRED) # Large projects look for a package more than once.
endif()

foreach(name core fields assembly operators preconditioners solvers io hedra-solve)
  if(NOT TARGET Hedra::${name})
    message(FATAL_ERROR "Hedra::${name} is missing.")
  endif()
endforeach()

add_executable(first ${PROGRAM})
target_link_libraries(first PRIVATE Hedra::all_libs)
