# A host project. With WEIR_GIT it fetches weir; otherwise it finds an installed one.
cmake_minimum_required(VERSION 3.22)
project(host LANGUAGES CXX)

if(WEIR_GIT)
  include(FetchContent)
  FetchContent_Declare(weir GIT_REPOSITORY ${WEIR_GIT} GIT_TAG main)
  FetchContent_MakeAvailable(weir)
else()
  find_package(weir REQUIRED)
endif()

# Each source is compiled once, as for a plug-in, and then linked in several ways.
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)

add_library(job OBJECT job.cpp)
target_link_libraries(job PUBLIC weir::weir)
add_library(main OBJECT main.cpp)

add_executable(bars)
target_link_libraries(bars PRIVATE main job)

if(WEIR_GIT)
  return()
endif()

add_library(job_plugin MODULE eager.cpp)
target_link_libraries(job_plugin PRIVATE job)
# glibc never unloads a library that exports one of the standard library's inline variables.
file(CONFIGURE OUTPUT plugin.map CONTENT "{ global: print_bars; local: *; };")
target_link_options(job_plugin PRIVATE LINKER:--version-script=${PROJECT_BINARY_DIR}/plugin.map)
add_executable(loader loader.cpp)

# The allocator comes through another static library, and so after weir on the link line.
file(CONFIGURE OUTPUT nothing.cpp CONTENT "")
add_library(platform STATIC ${PROJECT_BINARY_DIR}/nothing.cpp)
target_link_libraries(platform PRIVATE jemalloc)
add_executable(bars_on_jemalloc)
target_link_libraries(bars_on_jemalloc PRIVATE main job weir::weir platform)

# Programs that the test takes from the docs.
file(GLOB examples docs/*.cpp)
foreach(example ${examples})
  cmake_path(GET example STEM name)
  add_executable(${name} ${example})
  target_compile_options(${name} PRIVATE -fPIC -Wall -Wextra -Wpedantic -Wshadow -Wconversion -Werror)
  target_link_libraries(${name} PRIVATE weir::query)
endforeach()
