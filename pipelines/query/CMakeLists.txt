weir_find_library(re2 REQUIRED)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_library(weir_planner STATIC ${sources})
target_link_libraries(weir_planner PUBLIC weir_rows PRIVATE weir_input weir_output weir::re2)

# Parsing and planning happen once. Optimising them fully would only slow the build.
set(cold_sources ${sources})
list(FILTER cold_sources EXCLUDE REGEX "/(run/.*|aggregates/.*|expression/.*|row_engine)\\.cpp$")
list(APPEND cold_sources expression/assembler.cpp expression/compiler.cpp expression/kernels/regexp.cpp
  expression/tables/text_scalars.cpp)
if(NOT CMAKE_BUILD_TYPE STREQUAL Debug)
  set_source_files_properties(${cold_sources} PROPERTIES COMPILE_OPTIONS -O1)
endif()
