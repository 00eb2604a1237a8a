hedra_add_package(
  preconditioners
  USES Hedra::core Hedra::trilinos_Ifpack2
  SOURCES Hedra_BlockJacobi.cpp Hedra_Chebyshev.cpp Hedra_Jacobi.cpp Hedra_Preconditioner.cpp
          Hedra_StockPreconditioner.cpp)

if(HEDRA_ENABLE_MUELU)
  target_sources(hedra_preconditioners PRIVATE src/detail/Hedra_MueLu.cpp)
  set_source_files_properties(src/detail/Hedra_MueLu.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
  target_link_libraries(hedra_preconditioners PRIVATE Hedra::trilinos_MueLu)
endif()
