# A project of its own, since libFuzzer needs clang and instruments the libraries too. See ./run.
cmake_minimum_required(VERSION 3.25)
project(weir_fuzz LANGUAGES CXX)

set(WEIR_SANITIZE address,undefined CACHE STRING "")
set(CMAKE_CXX_STANDARD 20)
add_compile_options(-O1 -gline-tables-only -fsanitize=fuzzer-no-link)
add_subdirectory(../.. weir EXCLUDE_FROM_ALL)

# What NAME_fuzz.cpp links, if that is not just weir_input.
set(capture_LIBRARIES weir_capture)
set(query_LIBRARIES weir_planner)

file(GLOB sources CONFIGURE_DEPENDS *_fuzz.cpp)
foreach(source ${sources})
  cmake_path(GET source STEM target)
  string(REPLACE _fuzz "" name ${target})
  add_executable(${target} ${source})
  target_include_directories(${target} PRIVATE ..)
  target_compile_options(${target} PRIVATE -fsanitize=${WEIR_SANITIZE} -fno-sanitize-recover=all)
  target_link_options(${target} PRIVATE -fsanitize=fuzzer,${WEIR_SANITIZE})
  target_link_libraries(${target} PRIVATE ${${name}_LIBRARIES} weir_input)
endforeach()
