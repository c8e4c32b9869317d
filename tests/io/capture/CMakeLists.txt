weir_test(capture_test SOURCES capture_test.cpp LIBRARIES weir_capture LABELS threads)
target_compile_definitions(capture_test PRIVATE WEIR_GOLDEN_CAPTURE="${CMAKE_CURRENT_SOURCE_DIR}/golden-v1.weir")
