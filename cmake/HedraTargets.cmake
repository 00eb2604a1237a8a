# How Hedra's libraries and programs are compiled.

# The sources of a target compile as one file, because most of the time goes into Trilinos's headers.
function(hedra_compile_options target)
  set_target_properties(${target} PROPERTIES UNITY_BUILD ${HEDRA_UNITY_BUILD} UNITY_BUILD_BATCH_SIZE 0)
  target_compile_options(${target} PRIVATE -Wall -Wextra -Wshadow $<$<BOOL:${HEDRA_WARNINGS_AS_ERRORS}>:-Werror>)
  # GCC takes a source that another one includes for a header, and warns of its private types.
  target_compile_options(${target} PRIVATE $<$<CXX_COMPILER_ID:GNU>:-Wno-subobject-linkage>)
endfunction()
option(HEDRA_UNITY_BUILD "Compile each target's sources as one file" ON)

# An installed target finds Hedra's shared libraries relative to itself, so the prefix can move.
function(hedra_install target)
  set_target_properties(${target} PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
  if(BUILD_SHARED_LIBS)
    file(RELATIVE_PATH libraries ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
    set_property(TARGET ${target} APPEND PROPERTY INSTALL_RPATH $ORIGIN $ORIGIN/${libraries})
  endif()
  install(TARGETS ${target} EXPORT HedraTargets)
endfunction()

# hedra_add_package(<name> [USES <targets>...] [SOURCES <files under src>...]) makes Hedra::<name>.
function(hedra_add_package name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "USES;SOURCES")
  list(TRANSFORM arg_SOURCES PREPEND src/)
  add_library(hedra_${name} ${arg_SOURCES})
  add_library(Hedra::${name} ALIAS hedra_${name})
  hedra_compile_options(hedra_${name})
  set_target_properties(
    hedra_${name}
    PROPERTIES EXPORT_NAME ${name}
               VERSION ${PROJECT_VERSION}
               SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
  # The nvcc_wrapper of Trilinos 13.2 takes no later standard. Other compilers keep their default, if that is later.
  target_compile_features(hedra_${name} PUBLIC cxx_std_17)
  target_include_directories(hedra_${name} PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/src>
                                                  $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}/hedra>)
  target_link_libraries(hedra_${name} PUBLIC ${arg_USES})
  target_link_libraries(hedra_all_libs INTERFACE hedra_${name})
  hedra_install(hedra_${name})
  install(
    DIRECTORY src/
    DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/hedra
    FILES_MATCHING
    PATTERN "*.hpp")
endfunction()

# hedra_add_program(<name> [USES <targets>...] [SOURCES <files>...])
function(hedra_add_program name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "USES;SOURCES")
  add_executable(${name} ${arg_SOURCES})
  hedra_compile_options(${name})
  target_link_libraries(${name} PRIVATE ${arg_USES})
endfunction()
