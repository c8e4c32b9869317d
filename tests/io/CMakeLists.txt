add_subdirectory(input)
add_subdirectory(output)
add_subdirectory(capture)

# Never built here (see tests/fuzz/run); it gives clang-tidy and editors the fuzzers' compile commands.
file(GLOB fuzzers CONFIGURE_DEPENDS ../fuzz/*_fuzz.cpp)
add_library(fuzz_sources OBJECT EXCLUDE_FROM_ALL ${fuzzers})
target_include_directories(fuzz_sources PRIVATE ..)
target_link_libraries(fuzz_sources PRIVATE weir_rows)
