hedra_add_package(
  core
  USES Hedra::trilinos_Tpetra
  SOURCES Hedra_DeviceScalar.cpp
          Hedra_Operator.cpp
          Hedra_TransferLog.cpp
          Hedra_VectorMath.cpp
          detail/Hedra_Collective.cpp
          detail/Hedra_Events.cpp
          detail/Hedra_Files.cpp
          detail/Hedra_Halo.cpp
          detail/Hedra_MarketWriter.cpp
          detail/Hedra_Keys.cpp
          detail/Hedra_Owners.cpp
          detail/Hedra_Reduction.cpp
          detail/Hedra_Routes.cpp
          detail/Hedra_VectorKernels.cpp)

configure_file(src/Hedra_Config.hpp.in src/Hedra_Config.hpp)
target_include_directories(hedra_core PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_BINARY_DIR}/src>)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/src/Hedra_Config.hpp DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/hedra)
