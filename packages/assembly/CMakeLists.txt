hedra_add_package(
  assembly
  USES Hedra::core
  SOURCES Hedra_Coo.cpp
          Hedra_Dirichlet.cpp
          Hedra_ElementMesh.cpp
          Hedra_FixedGraph.cpp
          Hedra_FixedMatrix.cpp
          Hedra_Inserter.cpp
          detail/Hedra_ColumnSpace.cpp
          detail/Hedra_CooPlan.cpp
          detail/Hedra_Eliminations.cpp
          detail/Hedra_GraphState.cpp
          detail/Hedra_Groups.cpp
          detail/Hedra_MatrixState.cpp
          detail/Hedra_MeshPlan.cpp
          detail/Hedra_MeshState.cpp
          detail/Hedra_ProductsOnCpu.cpp
          detail/Hedra_SharedRows.cpp
          detail/Hedra_Tiles.cpp)
