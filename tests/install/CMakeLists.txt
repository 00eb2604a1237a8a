# Builds the project in user/ against Hedra in each way that users get it. Run.cmake has the steps.

# The outside builds use this build's compiler, flags and Trilinos, but do not optimise.
string(TOUPPER "${CMAKE_BUILD_TYPE}" type)
set(CMAKE_CXX_FLAGS "${CMAKE_CXX_FLAGS} ${CMAKE_CXX_FLAGS_${type}} -O0")
set(CMAKE_BUILD_TYPE None)
set(cache "")
foreach(name CMAKE_TOOLCHAIN_FILE CMAKE_C_COMPILER CMAKE_CXX_COMPILER CMAKE_CXX_COMPILER_LAUNCHER CMAKE_CXX_FLAGS
             CMAKE_EXE_LINKER_FLAGS CMAKE_BUILD_TYPE)
  if(${name})
    string(APPEND cache "set(${name} [[${${name}}]] CACHE STRING \"\")\n")
  endif()
endforeach()
file(WRITE ${CMAKE_CURRENT_BINARY_DIR}/Cache.cmake "${cache}")

foreach(way prefix archive fetch advice)
  add_test(
    NAME install.${way}
    COMMAND
      ${CMAKE_COMMAND} -DWAY=${way} -DSOURCE=${PROJECT_SOURCE_DIR} -DBUILD=${PROJECT_BINARY_DIR}
      -DGENERATOR=${CMAKE_GENERATOR} -DOTHER_KIND_IS_SHARED=$<NOT:$<BOOL:${BUILD_SHARED_LIBS}>>
      -DTRILINOS=${Trilinos_DIR} -DNVCC=${HEDRA_COMPILER_IS_NVCC} -P ${CMAKE_CURRENT_SOURCE_DIR}/Run.cmake)
  set_tests_properties(install.${way} PROPERTIES LABELS install TIMEOUT 1500 ENVIRONMENT "${HEDRA_TEST_ENVIRONMENT}")
endforeach()
# These work in one folder, so that a compiler cache serves the second.
set_tests_properties(install.prefix install.archive PROPERTIES RESOURCE_LOCK installed)
set_tests_properties(install.fetch PROPERTIES COST 100)
