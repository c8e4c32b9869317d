find_package(ZLIB REQUIRED)
find_package(zstd REQUIRED)
weir_find_library(archive REQUIRED)
weir_find_library(cctz REQUIRED)
weir_find_library(re2 REQUIRED)
find_path(WEIR_FAST_FLOAT_DIR fast_float/fast_float.h REQUIRED)

# Unoptimised, reading and writing would be most of what the sanitized tests spend their time on.
if(WEIR_SANITIZE)
  add_compile_options(-O1)
endif()

# Each folder includes only those before it.
file(GLOB sources CONFIGURE_DEPENDS bytes/*.cpp time/*.cpp table/*.cpp infer/*.cpp csv/*.cpp json/*.cpp logs/*.cpp
  source/*.cpp)
add_library(weir_input STATIC ${sources})
target_include_directories(weir_input SYSTEM PRIVATE ${WEIR_FAST_FLOAT_DIR})
target_link_libraries(weir_input
  PUBLIC weir_rows
  PRIVATE ZLIB::ZLIB zstd::libzstd_shared weir::archive weir::cctz weir::re2)
weir_compile_together(weir_input)

add_subdirectory(output)
add_subdirectory(typed)
add_subdirectory(capture)
if(WEIR_BUILD_TOOLS)
  add_subdirectory(arrow)
  add_subdirectory(market)
endif()
if(WEIR_BUILD_TOOLS AND WEIR_BUILD_KAFKA)
  add_subdirectory(kafka)
endif()
