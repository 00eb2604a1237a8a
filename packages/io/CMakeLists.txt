hedra_add_package(
  io
  USES Hedra::assembly
  SOURCES Hedra_MatrixMarket.cpp detail/Hedra_MarketParser.cpp)
