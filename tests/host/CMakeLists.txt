weir_test(host_test SOURCES either_test.cpp decimal_test.cpp inputs_test.cpp live_test.cpp pushes_test.cpp
  query_test.cpp replay_test.cpp stream_test.cpp unnest_test.cpp LIBRARIES weir::query GTest::gmock LABELS threads)
target_compile_definitions(host_test PRIVATE WEIR_GOLDEN_FOLDER="${PROJECT_SOURCE_DIR}/tests/io/capture")
target_compile_options(host_test PRIVATE -O0)
weir_test(checkpoint_test SOURCES checkpoint_test.cpp LIBRARIES weir::query GTest::gmock)
target_compile_options(checkpoint_test PRIVATE -O0)

if(NOT WEIR_SANITIZE)
  weir_test(typed_against_query_test SOURCES typed_against_query_test.cpp LIBRARIES weir::query)
  target_compile_options(typed_against_query_test PRIVATE -O0)  # Many pipelines, and few events for each.
  set_tests_properties(typed_against_query_test PROPERTIES COST 900)
  weir_test(host_flags_test SOURCES flags_test.cpp LIBRARIES weir::query)
  target_compile_options(host_flags_test PRIVATE -O2 -march=native -ffp-contract=fast)
  weir_test(quiet_query_test SOURCES quiet_query_test.cpp LIBRARIES quiet_detector weir::query)
  target_compile_options(quiet_query_test PRIVATE -O0)
endif()
