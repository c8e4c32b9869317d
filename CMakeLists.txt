cmake_minimum_required(VERSION 3.22)
project(weir VERSION 0.1.0 LANGUAGES CXX
  DESCRIPTION "Low-latency windows over keyed event streams")

# A project that fetches weir gets the libraries and nothing else.
option(WEIR_BUILD_QUERY "Build weir::query; without it only core's two dependencies are needed" ON)
option(WEIR_BUILD_TOOLS "Build the weir command" ${PROJECT_IS_TOP_LEVEL})
option(WEIR_BUILD_TESTS "Build the tests and examples" ${PROJECT_IS_TOP_LEVEL})
option(WEIR_BUILD_BENCH "Build the benchmarks" ${PROJECT_IS_TOP_LEVEL})
option(WEIR_BUILD_FUZZERS "Build the libFuzzer targets with the tests; needs clang" OFF)
option(WEIR_WERROR "Treat warnings as errors" OFF)
set(WEIR_SANITIZE "" CACHE STRING "Sanitizers, such as address,undefined or thread")

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()

include(GNUInstallDirs)
include(cmake/Compiler.cmake)
include(cmake/weir-dependencies.cmake)

add_subdirectory(core)
if(WEIR_BUILD_QUERY)
  if(PROJECT_IS_TOP_LEVEL)
    add_subdirectory(pipelines)
  else()
    add_subdirectory(pipelines EXCLUDE_FROM_ALL)  # Built only if the host links it.
  endif()
  if(WEIR_BUILD_TOOLS)
    add_subdirectory(tools)
  endif()
  if(WEIR_BUILD_BENCH)
    add_subdirectory(bench)
  endif()
  if(WEIR_BUILD_TESTS)
    enable_testing()
    add_subdirectory(pipelines/examples)
    add_subdirectory(tests)
  endif()
endif()

if(PROJECT_IS_TOP_LEVEL)
  include(cmake/Install.cmake)
endif()
