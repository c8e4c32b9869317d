find_package(benchmark REQUIRED)
find_package(Boost REQUIRED)
find_path(WEIR_READERWRITERQUEUE_DIR readerwriterqueue/readerwriterqueue.h REQUIRED)

# These take minutes to compile, so they are built by the scripts that run them.
add_library(weir_workloads OBJECT EXCLUDE_FROM_ALL
  harness.cpp checked/checked_query.cpp checked/reference.cpp checked/windows.cpp
  workloads/bars.cpp workloads/batches.cpp workloads/desk.cpp workloads/moving.cpp workloads/notional.cpp
  workloads/recent.cpp workloads/sparse.cpp workloads/stages.cpp workloads/workload.cpp)
target_include_directories(weir_workloads PUBLIC .)
# The floor is a fixed baseline, so it is not held to this project's warnings.
target_include_directories(weir_workloads SYSTEM PUBLIC floor ${WEIR_READERWRITERQUEUE_DIR})
target_link_libraries(weir_workloads PUBLIC weir::query benchmark::benchmark Boost::headers)
target_precompile_headers(weir_workloads PRIVATE <benchmark/benchmark.h> <weir/query.hpp>)

add_executable(weir_bench EXCLUDE_FROM_ALL
  latency.cpp lengths.cpp main.cpp rings.cpp worst_push.cpp
  checked/long_window.cpp checked/percentiles.cpp checked/sketches.cpp
  workloads/feeder.cpp workloads/prices.cpp workloads/staged.cpp)
target_link_libraries(weir_bench PRIVATE weir_workloads)

add_executable(weir_checkpoint_bench EXCLUDE_FROM_ALL checkpoints.cpp)
target_link_libraries(weir_checkpoint_bench PRIVATE weir::query)

# Only what ./guard counts.
add_executable(weir_guarded EXCLUDE_FROM_ALL main.cpp)
target_compile_definitions(weir_guarded PRIVATE WEIR_GUARDED_ONLY)
target_link_libraries(weir_guarded PRIVATE weir_workloads)
