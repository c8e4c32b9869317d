find_package(CLI11 REQUIRED)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS weir/*.cpp)
add_executable(weir_cli ${sources})
set_target_properties(weir_cli PROPERTIES OUTPUT_NAME weir)
target_include_directories(weir_cli PRIVATE weir)
target_link_libraries(weir_cli PRIVATE weir_planner weir_capture weir_input weir_output CLI11::CLI11)
# Parsing the command line is no hot path, and optimising CLI11 takes longer than all the rest.
set_source_files_properties(weir/command.cpp PROPERTIES
  COMPILE_DEFINITIONS WEIR_VERSION="${PROJECT_VERSION}" COMPILE_OPTIONS -O0)

install(TARGETS weir_cli)
