weir_find_library(xxhash REQUIRED)

add_library(weir_capture STATIC
  block.cpp block_reader.cpp block_writer.cpp capture_reader.cpp capture_source.cpp
  capture_writer.cpp event_decoder.cpp event_encoder.cpp header.cpp read_ahead.cpp)
target_link_libraries(weir_capture PUBLIC weir_input weir_output PRIVATE weir::xxhash)
