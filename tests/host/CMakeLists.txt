weir_test(host_test SOURCES query_test.cpp replay_test.cpp LIBRARIES weir::query GTest::gmock LABELS threads)
weir_test(typed_against_query_test SOURCES typed_against_query_test.cpp LIBRARIES weir::query)
target_compile_definitions(host_test PRIVATE WEIR_GOLDEN_FOLDER="${PROJECT_SOURCE_DIR}/tests/io/capture")
target_compile_options(host_test PRIVATE -O0)
target_compile_options(typed_against_query_test PRIVATE -O0)  # Many pipelines, and few events for each.
