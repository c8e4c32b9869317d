find_package(ZLIB REQUIRED)
find_package(zstd REQUIRED)

weir_test(input_test
  SOURCES formats_test.cpp named_inputs_test.cpp streams_test.cpp values_test.cpp
  LIBRARIES weir_input GTest::gmock ZLIB::ZLIB zstd::libzstd_shared
  LABELS threads)
