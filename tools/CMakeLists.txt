find_package(CLI11 REQUIRED)
find_package(fmt REQUIRED)

# What the Python package shares with the command: all but the subcommands, and Kafka.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS weir/*.cpp)
set(own_pattern "/weir/(main|command|words|(commands|kafka|latency)/[^/]*)\\.cpp$")
set(shared_sources ${sources})
list(FILTER shared_sources EXCLUDE REGEX ${own_pattern})
add_library(weir_run STATIC ${shared_sources})
target_include_directories(weir_run PUBLIC weir)
target_link_libraries(weir_run
  PUBLIC weir_arrow weir_market weir_stream weir_planner weir_capture weir_input weir_output fmt::fmt)
weir_optimise_only(weir_run
  weir/run/run.cpp weir/run/order_watch.cpp weir/run/row_counter.cpp weir/run/sent_rows.cpp weir/input/recorder.cpp)

list(FILTER sources INCLUDE REGEX ${own_pattern})
if(TARGET weir_kafka)
  list(FILTER sources EXCLUDE REGEX "/kafka/absent\\.cpp$")
else()
  list(FILTER sources EXCLUDE REGEX "/weir/kafka/[^/]*$")
  list(APPEND sources ${CMAKE_CURRENT_SOURCE_DIR}/weir/kafka/absent.cpp)
endif()
add_executable(weir_cli ${sources})
set_target_properties(weir_cli PROPERTIES OUTPUT_NAME weir)
target_link_libraries(weir_cli PRIVATE weir_run $<TARGET_NAME_IF_EXISTS:weir_kafka> CLI11::CLI11)

weir_optimise_only(weir_cli weir/latency/measure.cpp)
set_source_files_properties(weir/command.cpp PROPERTIES
  COMPILE_DEFINITIONS WEIR_VERSION="${PROJECT_VERSION}" COMPILE_OPTIONS -O0)

install(TARGETS weir_cli)

if(WEIR_BUILD_PYTHON)
  add_subdirectory(python)
endif()
