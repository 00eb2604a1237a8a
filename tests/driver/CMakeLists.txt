find_package(Python3 COMPONENTS Interpreter)
if(NOT Python3_FOUND)
  message(WARNING "Python 3 was not found, so the tests of hedra-solve are left out.")
  return()
endif()
list(JOIN MPIEXEC_PREFLAGS " " flags)
add_test(NAME driver COMMAND Python3::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/test_hedra_solve.py $<TARGET_FILE:hedra-solve>)
set_tests_properties(
  driver PROPERTIES LABELS driver TIMEOUT 600 ENVIRONMENT
                    "${HEDRA_TEST_ENVIRONMENT};HEDRA_MPIEXEC=${MPIEXEC_EXECUTABLE} ${flags} ${MPIEXEC_NUMPROC_FLAG}")
