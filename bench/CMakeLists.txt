find_package(benchmark REQUIRED)
find_package(Boost REQUIRED)
find_path(WEIR_READERWRITERQUEUE_DIR readerwriterqueue/readerwriterqueue.h REQUIRED)

# It takes minutes to compile, so it is built by the scripts that run it.
add_executable(weir_bench EXCLUDE_FROM_ALL
  harness.cpp latency.cpp lengths.cpp main.cpp rings.cpp worst_push.cpp
  checked/checked_query.cpp checked/long_window.cpp checked/percentiles.cpp checked/reference.cpp
  checked/sketches.cpp checked/windows.cpp
  workloads/bars.cpp workloads/batches.cpp workloads/desk.cpp workloads/feeder.cpp workloads/moving.cpp
  workloads/notional.cpp workloads/prices.cpp workloads/recent.cpp workloads/sparse.cpp workloads/staged.cpp
  workloads/stages.cpp workloads/workload.cpp)
target_include_directories(weir_bench PRIVATE .)
# The floor is a fixed baseline, so it is not held to this project's warnings.
target_include_directories(weir_bench SYSTEM PRIVATE floor ${WEIR_READERWRITERQUEUE_DIR})
target_link_libraries(weir_bench PRIVATE weir::query benchmark::benchmark Boost::headers)
target_precompile_headers(weir_bench PRIVATE <benchmark/benchmark.h> <weir/query.hpp>)
