find_package(fmt REQUIRED)

add_library(weir_rows STATIC rows/text_buffer.cpp)
target_include_directories(weir_rows PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}>)
target_link_libraries(weir_rows PUBLIC weir::weir)

add_subdirectory(io)
add_subdirectory(query)
