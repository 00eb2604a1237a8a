hedra_add_package(
  operators
  USES Hedra::assembly Hedra::fields
  SOURCES Hedra_CheckOperator.cpp Hedra_Constrained.cpp Hedra_FiniteDifferenceJacobian.cpp Hedra_OperatorAlgebra.cpp
          Hedra_PackedSymmetric.cpp Hedra_Shell.cpp)
