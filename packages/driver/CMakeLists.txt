hedra_add_program(
  hedra-solve
  USES Hedra::solvers Hedra::io
  SOURCES src/Hedra_SolveMain.cpp src/detail/Hedra_Options.cpp src/detail/Hedra_Report.cpp)
target_include_directories(hedra-solve PRIVATE src)
add_executable(Hedra::hedra-solve ALIAS hedra-solve)
hedra_install(hedra-solve)
