find_package(GTest REQUIRED)
list(APPEND HEDRA_TEST_ENVIRONMENT HEDRA_TEST_DATA=${HEDRA_TEST_DATA})

# One program, compiled as one file for each folder. A package's test suites have its name at their start.
hedra_add_program(hedra-tests USES Hedra::all_libs GTest::gtest)
target_include_directories(hedra-tests PRIVATE .)
set_target_properties(hedra-tests PROPERTIES UNITY_BUILD_MODE GROUP)

function(hedra_add_tests folder suites)
  list(TRANSFORM ARGN PREPEND ${folder}/)
  target_sources(hedra-tests PRIVATE ${ARGN})
  set_source_files_properties(${ARGN} PROPERTIES UNITY_GROUP ${folder})
  if(suites)
    hedra_add_mpi_test(${folder} LABEL ${folder} RANKS 1 2 3 4 COMMAND $<TARGET_FILE:hedra-tests> --gtest_filter=${suites}*)
  endif()
endfunction()

hedra_add_tests(support "" Main.cpp Testing.cpp)
hedra_add_tests(core Core DeviceScalars.cpp TransferLog.cpp)
hedra_add_tests(assembly Assembly Coo.cpp Dirichlet.cpp Elements.cpp Graphs.cpp Inserting.cpp Matrices.cpp)
hedra_add_tests(fields Fields Expressions.cpp Grids.cpp Traversals.cpp)
hedra_add_tests(operators Operators MatrixFree.cpp Shells.cpp)
hedra_add_tests(preconditioners Preconditioners Resident.cpp Stock.cpp)
hedra_add_tests(solvers Solvers Cases.cpp Decks.cpp Interfaces.cpp PublicMatrices.cpp Resources.cpp Sizes.cpp Steps.cpp Verdicts.cpp)
hedra_add_tests(io Io MatrixMarket.cpp Vtk.cpp)

hedra_add_mpi_test(lifetime LABEL core RANKS 1 2 COMMAND $<TARGET_FILE:hedra-tests> lifetime)
hedra_add_mpi_test(lonely-failure LABEL core RANKS 2 COMMAND $<TARGET_FILE:hedra-tests> lonely-failure
                   PROPERTIES PASS_REGULAR_EXPRESSION "rank 1 failed while other ranks carried on.*the user's own trouble")
hedra_add_mpi_test(foreign-reader LABEL assembly RANKS 1 2 COMMAND $<TARGET_FILE:hedra-tests> foreign-reader
                   PROPERTIES PASS_REGULAR_EXPRESSION "read at an index of another graph")

add_subdirectory(compile)
add_subdirectory(driver)
add_subdirectory(install)
