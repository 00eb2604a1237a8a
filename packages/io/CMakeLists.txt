hedra_add_package(
  io
  USES Hedra::assembly Hedra::fields
  SOURCES Hedra_MatrixMarket.cpp Hedra_Vtk.cpp detail/Hedra_MarketParser.cpp)
