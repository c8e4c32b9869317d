add_library(core_rig STATIC ../support/pipelines.cpp ../support/rig.cpp)
target_include_directories(core_rig PUBLIC ${PROJECT_SOURCE_DIR}/tests)
target_compile_options(core_rig PRIVATE ${WEIR_LIGHT_OPTIMISATION})
target_link_libraries(core_rig PUBLIC weir::weir)

weir_test(core_promises_test LIBRARIES core_rig
  SOURCES promises/engine_test.cpp promises/numbers_test.cpp promises/state_test.cpp promises/time_test.cpp)
weir_test(core_threads_test LIBRARIES core_rig LABELS threads
  SOURCES threads/guards_test.cpp threads/placement_test.cpp threads/poll_test.cpp threads/producers_test.cpp
          threads/stress_test.cpp threads/workers_test.cpp)
weir_test(core_structures_test LIBRARIES weir::weir SOURCES state/structures_test.cpp)
# The library's own objects have no assertions.
set(bag_sources state/rank_tree.cpp state/ranked_bag.cpp state/selection.cpp state/sketch.cpp aggregates/timeline.cpp)
list(TRANSFORM bag_sources PREPEND ${PROJECT_SOURCE_DIR}/core/weir/)
set_source_files_properties(${bag_sources} TARGET_DIRECTORY weir_core PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
weir_test(core_bags_test LIBRARIES weir::weir SOURCES state/bags_test.cpp state/sketch_test.cpp ${bag_sources})
weir_test(core_aggregates_test LIBRARIES weir::weir SOURCES typed/aggregates_test.cpp ${bag_sources})
target_compile_options(core_aggregates_test PRIVATE -O0)
weir_test(core_typed_test LIBRARIES weir::weir GTest::gmock SOURCES typed/api_test.cpp typed/get_test.cpp typed/local_test.cpp
  typed/wire_structs_test.cpp)
target_compile_options(core_typed_test PRIVATE -O0)  # Many pipelines, and a few events for each.
if(NOT WEIR_SANITIZE)
  set_source_files_properties(typed/wire_structs_test.cpp PROPERTIES
    COMPILE_OPTIONS "-fsanitize=alignment;-fsanitize-undefined-trap-on-error")
endif()
# Slow to compile, so each sanitizer gets the part that it has most to say about.
set(stages_sources stages/fan_out_test.cpp stages/live_test.cpp stages/process_test.cpp stages/then_test.cpp)
if(WEIR_SANITIZE STREQUAL thread)
  set(stages_sources stages/live_test.cpp stages/then_test.cpp)
elseif(WEIR_SANITIZE)
  set(stages_sources stages/process_test.cpp)
endif()
weir_test(core_stages_test LIBRARIES weir::weir LABELS threads SOURCES ${stages_sources})
target_compile_options(core_stages_test PRIVATE -O0)

# The rest take over the allocator or the stack, measure memory or cost, or are mostly a test of what compiles.
if(WEIR_SANITIZE)
  set_tests_properties(core_promises_test PROPERTIES ENVIRONMENT GTEST_FILTER=-State.ATickCostsNothing*)
  return()
endif()

target_sources(core_typed_test PRIVATE typed/windows_test.cpp)

weir_test(core_checkpoint_test LIBRARIES weir::weir GTest::gmock SOURCES stages/checkpoint_test.cpp)
target_compile_options(core_checkpoint_test PRIVATE -O0)

add_library(quiet_detector OBJECT quiet/detector.cpp)
target_include_directories(quiet_detector PRIVATE ${PROJECT_SOURCE_DIR}/tests)
target_link_options(quiet_detector INTERFACE LINKER:--wrap=_ZN4weir6detail14allocate_blockEm)
weir_test(core_quiet_test LIBRARIES quiet_detector core_rig SOURCES quiet/quiet_test.cpp quiet/stages_test.cpp)
target_compile_options(core_quiet_test PRIVATE -O0)

# weir_program_test(NAME SOURCE...): a test with its own main, whose arguments can make it longer.
function(weir_program_test name)
  add_executable(${name} ${ARGN})
  target_include_directories(${name} PRIVATE ${PROJECT_SOURCE_DIR}/tests)
  target_compile_options(${name} PRIVATE -O1 -U_FORTIFY_SOURCE)  # A fortified longjmp cannot change stacks.
  target_link_libraries(${name} PRIVATE weir::weir)
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
  add_test(NAME ${name} COMMAND ${name})
  set_tests_properties(${name} PROPERTIES TIMEOUT 600)
endfunction()

find_path(WEIR_RELACY_DIR relacy/relacy.hpp REQUIRED)
weir_program_test(core_model_check model/model_check.cpp)
target_include_directories(core_model_check SYSTEM PRIVATE ${WEIR_RELACY_DIR})
add_test(NAME core_weaken_orders
  COMMAND Python3::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/model/weaken_orders.py $<TARGET_FILE:core_model_check>)
set_tests_properties(core_weaken_orders PROPERTIES TIMEOUT 600)

weir_program_test(core_simulation
  simulation/failing_memory.cpp simulation/fibers.cpp simulation/simulation.cpp simulation/subjects.cpp)
weir_program_test(core_soak soak.cpp)

add_custom_target(core_misuse_test)
add_test(NAME core_misuse_test
  COMMAND Python3::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/typed/misuse.py
          ${CMAKE_CXX_COMPILER} -std=c++20 -I${PROJECT_SOURCE_DIR}/core -I${WEIR_CONCURRENTQUEUE_DIR})
set_tests_properties(core_misuse_test PROPERTIES TIMEOUT 600)
