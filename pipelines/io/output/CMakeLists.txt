add_library(weir_output STATIC
  escape.cpp line_writer.cpp numbers.cpp output_file.cpp row_writer.cpp table_writer.cpp)
target_link_libraries(weir_output PUBLIC weir_rows PRIVATE weir_input fmt::fmt)
weir_compile_together(weir_output)
