# hedra_add_mpi_test(<name> LABEL <label> RANKS <counts>... COMMAND <program> <arguments>...)
# adds the test <name>.<count> for each count of ranks.
function(hedra_add_mpi_test name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "LABEL" "RANKS;COMMAND;PROPERTIES")
  foreach(ranks IN LISTS arg_RANKS)
    add_test(NAME ${name}.${ranks} COMMAND ${MPIEXEC_EXECUTABLE} ${MPIEXEC_NUMPROC_FLAG} ${ranks} ${MPIEXEC_PREFLAGS}
                                           ${arg_COMMAND})
    set_tests_properties(${name}.${ranks} PROPERTIES LABELS ${arg_LABEL} PROCESSORS ${ranks} TIMEOUT 600 ENVIRONMENT
                                                     "${HEDRA_TEST_ENVIRONMENT}" ${arg_PROPERTIES})
  endforeach()
endfunction()

# Tests run more ranks and threads than a small machine has cores, and as root in containers.
set(HEDRA_TEST_ENVIRONMENT
    OMPI_ALLOW_RUN_AS_ROOT=1
    OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1
    OMPI_MCA_rmaps_base_oversubscribe=1
    OMPI_MCA_hwloc_base_binding_policy=none
    OMPI_MCA_mpi_yield_when_idle=1
    PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe
    PRTE_MCA_hwloc_default_binding_policy=none
    OMP_NUM_THREADS=2
    OMP_PROC_BIND=false
    OMP_WAIT_POLICY=passive)

# One test asks for more memory than there is, which AddressSanitizer must refuse and not abort on.
list(APPEND HEDRA_TEST_ENVIRONMENT ASAN_OPTIONS=allocator_may_return_null=1
     LSAN_OPTIONS=suppressions=${PROJECT_SOURCE_DIR}/tests/support/leaks.supp:print_suppressions=0)
