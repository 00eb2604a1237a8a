hedra_add_package(
  fields
  USES Hedra::core
  SOURCES detail/Hedra_Binder.cpp detail/Hedra_FieldState.cpp detail/Hedra_GridState.cpp)
