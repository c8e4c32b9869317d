add_test(NAME arrow_files COMMAND ${WEIR_PYTHON} -B ${CMAKE_CURRENT_SOURCE_DIR}/files_test.py)
set_tests_properties(arrow_files PROPERTIES
  TIMEOUT 600 ENVIRONMENT "WEIR=$<TARGET_FILE:weir_cli>;PYTHONPATH=${PROJECT_SOURCE_DIR}/tests/tools")
