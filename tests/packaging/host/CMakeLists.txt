# A host project. With WEIR_GIT it fetches weir; otherwise it finds an installed one.
cmake_minimum_required(VERSION 3.25)
project(host LANGUAGES CXX)

if(WEIR_GIT)
  include(FetchContent)
  FetchContent_Declare(weir GIT_REPOSITORY ${WEIR_GIT} GIT_TAG main)
  FetchContent_MakeAvailable(weir)
else()
  find_package(weir REQUIRED)
endif()

add_executable(bars bars.cpp)
target_link_libraries(bars PRIVATE weir::weir)

# Programs that the test takes from the docs.
file(GLOB examples docs/*.cpp)
foreach(example ${examples})
  cmake_path(GET example STEM name)
  add_executable(${name} ${example})
  target_compile_options(${name} PRIVATE -Wall -Wextra -Wpedantic -Wshadow -Wconversion -Werror)
  target_link_libraries(${name} PRIVATE weir::query)
endforeach()
