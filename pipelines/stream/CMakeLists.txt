file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(weir_stream STATIC ${sources})
target_link_libraries(weir_stream PUBLIC weir_rows PRIVATE weir_planner weir_input weir_output)
weir_compile_together(weir_stream)
