file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(weir_typed STATIC ${sources})
target_link_libraries(weir_typed PUBLIC weir_input weir_output)
weir_compile_together(weir_typed)
