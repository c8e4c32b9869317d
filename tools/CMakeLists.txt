find_package(CLI11 REQUIRED)
find_package(fmt REQUIRED)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS weir/*.cpp)
add_executable(weir_cli ${sources})
set_target_properties(weir_cli PROPERTIES OUTPUT_NAME weir)
target_include_directories(weir_cli PRIVATE weir)
target_link_libraries(weir_cli PRIVATE weir_stream weir_planner weir_capture weir_input weir_output CLI11::CLI11 fmt::fmt)

# Few files here see every row, and optimising the rest fully would only slow the build.
set(cold_sources ${sources})
list(FILTER cold_sources EXCLUDE REGEX "/(run/run|run/row_counter|run/sent_rows|input/recorder|latency/measure)\\.cpp$")
if(NOT CMAKE_BUILD_TYPE STREQUAL Debug)
  set_source_files_properties(${cold_sources} PROPERTIES COMPILE_OPTIONS -O1)
endif()
set_source_files_properties(weir/command.cpp PROPERTIES
  COMPILE_DEFINITIONS WEIR_VERSION="${PROJECT_VERSION}" COMPILE_OPTIONS -O0)

install(TARGETS weir_cli)
