weir_find_library(xxhash REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(weir_capture STATIC ${sources})
target_link_libraries(weir_capture PUBLIC weir_typed PRIVATE weir::xxhash)
weir_compile_together(weir_capture)
