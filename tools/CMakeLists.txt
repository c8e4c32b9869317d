find_package(CLI11 REQUIRED)
find_package(fmt REQUIRED)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS weir/*.cpp)
if(TARGET weir_kafka)
  list(FILTER sources EXCLUDE REGEX "/kafka/absent\\.cpp$")
else()
  list(FILTER sources EXCLUDE REGEX "/weir/kafka/[^/]*$")
  list(APPEND sources ${CMAKE_CURRENT_SOURCE_DIR}/weir/kafka/absent.cpp)
endif()
add_executable(weir_cli ${sources})
set_target_properties(weir_cli PROPERTIES OUTPUT_NAME weir)
target_include_directories(weir_cli PRIVATE weir)
target_link_libraries(weir_cli
  PRIVATE $<TARGET_NAME_IF_EXISTS:weir_kafka> weir_stream weir_planner weir_capture weir_input weir_output CLI11::CLI11 fmt::fmt)

weir_optimise_only(weir_cli
  weir/run/run.cpp weir/run/row_counter.cpp weir/run/sent_rows.cpp weir/input/recorder.cpp weir/latency/measure.cpp)
set_source_files_properties(weir/command.cpp PROPERTIES
  COMPILE_DEFINITIONS WEIR_VERSION="${PROJECT_VERSION}" COMPILE_OPTIONS -O0)

install(TARGETS weir_cli)
