weir_test(output_test SOURCES output_test.cpp round_trip_test.cpp LIBRARIES weir_capture)
