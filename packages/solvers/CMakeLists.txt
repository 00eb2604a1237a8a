hedra_add_package(
  solvers
  USES Hedra::preconditioners Hedra::trilinos_Belos
  SOURCES Hedra_Belos.cpp
          Hedra_Deck.cpp
          Hedra_Result.cpp
          Hedra_Solver.cpp
          detail/Hedra_DeckParts.cpp
          detail/Hedra_Frame.cpp
          detail/Hedra_MethodNames.cpp
          detail/Hedra_PreconditionerSettings.cpp
          detail/Hedra_ResidentMethod.cpp
          detail/Hedra_Settings.cpp
          detail/Hedra_StockMethod.cpp)

if(HEDRA_ENABLE_MUELU)
  target_sources(hedra_solvers PRIVATE src/detail/Hedra_MueLuSettings.cpp)
endif()
if(HEDRA_ENABLE_STRATIMIKOS)
  target_sources(hedra_solvers PRIVATE src/Hedra_Stratimikos.cpp)
  set_source_files_properties(src/Hedra_Stratimikos.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
  target_link_libraries(hedra_solvers PUBLIC Hedra::trilinos_Stratimikos)
endif()
