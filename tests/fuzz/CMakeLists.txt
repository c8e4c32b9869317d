# Each NAME_fuzz.cpp is a libFuzzer program. See ./run.
file(GLOB sources CONFIGURE_DEPENDS *_fuzz.cpp)
foreach(source ${sources})
  cmake_path(GET source STEM target)
  add_executable(${target} ${source})
  target_include_directories(${target} PRIVATE ..)
  target_link_options(${target} PRIVATE -fsanitize=fuzzer)
  target_link_libraries(${target} PRIVATE weir_planner weir_capture)
endforeach()
