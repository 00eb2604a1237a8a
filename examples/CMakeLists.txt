# hedra_add_example(<name> <targets>...) builds <name>.cpp as hedra-example-<name>, and tests it on 1 and 3 ranks.
function(hedra_add_example name)
  set(program hedra-example-${name})
  hedra_add_program(${program} USES ${ARGN} SOURCES ${name}.cpp)
  if(HEDRA_BUILD_TESTS)
    # The lock keeps two runs of one example from writing the same file at once.
    hedra_add_mpi_test(
      examples.${name}
      LABEL examples
      RANKS 1 3
      COMMAND $<TARGET_FILE:${program}>
      PROPERTIES RESOURCE_LOCK ${program})
  endif()
endfunction()

hedra_add_example(01-first Hedra::assembly Hedra::solvers)
hedra_add_example(02-heat Hedra::assembly Hedra::fields Hedra::solvers)
hedra_add_example(03-tetrahedra Hedra::assembly Hedra::solvers)
hedra_add_example(04-elasticity Hedra::assembly Hedra::solvers)
hedra_add_example(05-reaction-diffusion Hedra::io)
hedra_add_example(06-three-ways Hedra::operators Hedra::solvers)
hedra_add_example(07-bratu Hedra::operators Hedra::solvers)
hedra_add_example(08-from-tpetra Hedra::assembly Hedra::solvers)

target_compile_definitions(hedra-example-02-heat PRIVATE HEAT_DECK="${CMAKE_CURRENT_SOURCE_DIR}/02-heat.xml")
