weir_test(output_test SOURCES output_test.cpp LIBRARIES weir_output)
