# The command, end to end: each *_test.py is one test.
file(GLOB scripts CONFIGURE_DEPENDS *_test.py)
foreach(script ${scripts})
  cmake_path(GET script STEM name)
  add_test(NAME command_${name} COMMAND Python3::Interpreter -B ${script})
  set_tests_properties(command_${name} PROPERTIES TIMEOUT 600 ENVIRONMENT WEIR=$<TARGET_FILE:weir_cli>)
endforeach()
set_tests_properties(command_capture_test command_inputs_test command_kill_test command_live_test command_signal_test PROPERTIES LABELS threads)
# Other tests show the same code to ASan, in a small part of the time.
set_property(TEST command_capture_answers_test command_kill_test APPEND PROPERTY LABELS slow)

weir_test(histogram_test SOURCES histogram_test.cpp)
target_include_directories(histogram_test PRIVATE ${PROJECT_SOURCE_DIR}/tools/weir ${PROJECT_SOURCE_DIR}/core)
