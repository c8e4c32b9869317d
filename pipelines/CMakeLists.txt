find_package(fmt REQUIRED)

weir_library_folder()

add_library(weir_rows STATIC rows/saved_rows.cpp rows/text_buffer.cpp)
target_include_directories(weir_rows PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}>)
target_link_libraries(weir_rows PUBLIC weir::weir)

add_subdirectory(io)
add_subdirectory(query)
add_subdirectory(stream)

file(GLOB sources CONFIGURE_DEPENDS host/*.cpp)
add_library(weir_query STATIC ${sources})
add_library(weir::query ALIAS weir_query)
set_target_properties(weir_query PROPERTIES EXPORT_NAME query)
target_link_libraries(weir_query PUBLIC weir_rows PRIVATE weir_stream weir_planner weir_capture)
weir_compile_together(weir_query)
