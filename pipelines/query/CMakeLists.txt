weir_find_library(re2 REQUIRED)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_library(weir_planner STATIC ${sources})
target_link_libraries(weir_planner PUBLIC weir_rows PRIVATE weir_input weir_output fmt::fmt weir::re2)

# Parsing and planning happen once.
file(GLOB_RECURSE hot_sources CONFIGURE_DEPENDS run/*.cpp aggregates/*.cpp expression/*.cpp row_engine.cpp)
list(FILTER hot_sources EXCLUDE REGEX "/(assembler|compiler|expression|scalars|routine|regexp|text_scalars|circuit_saving)\\.cpp$")
weir_optimise_only(weir_planner ${hot_sources})
target_precompile_headers(weir_planner PRIVATE <functional> <map> <variant> <weir/runtime/make_feed.hpp> <weir/query/word.hpp>)
