if(WEIR_SANITIZE)
  set(stages_classes Refusals Names Counts Timing)  # Measuring memory takes a million events.
endif()

# The query language, through the command.
foreach(topic aggregates arrays bags calendar costs decimals errors esper_faults floats
              hints planning recipes scalars stages)
  add_test(NAME query_${topic}
    COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/${topic}_test.py ${${topic}_classes})
  set_tests_properties(query_${topic} PROPERTIES
    TIMEOUT 600 ENVIRONMENT "WEIR=$<TARGET_FILE:weir_cli>;PYTHONPATH=${PROJECT_SOURCE_DIR}/tests/tools")
endforeach()
# The conformance cases show the same code to the sanitizers.
set_tests_properties(query_aggregates query_calendar query_decimals PROPERTIES LABELS slow)

add_test(NAME query_model COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/model_test.py
  ${PROJECT_SOURCE_DIR}/tests/conformance)
add_test(NAME query_property COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/property_test.py
  $<TARGET_FILE:weir_cli>)
set_tests_properties(query_property PROPERTIES TIMEOUT 1200 LABELS slow)
add_test(NAME query_digest COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/digest_test.py
  $<TARGET_FILE:weir_cli>)
set_tests_properties(query_digest PROPERTIES TIMEOUT 1200 LABELS slow)
# tools/setup installs DuckDB there, whichever folder this build is in.
add_test(NAME query_duckdb COMMAND ${PROJECT_SOURCE_DIR}/build/venv/bin/python -B
  ${CMAKE_CURRENT_SOURCE_DIR}/duckdb_test.py $<TARGET_FILE:weir_cli>)
set_tests_properties(query_duckdb PROPERTIES COST 800 TIMEOUT 1200 LABELS slow)
add_test(NAME query_text COMMAND ${PROJECT_SOURCE_DIR}/build/venv/bin/python -B ${CMAKE_CURRENT_SOURCE_DIR}/text_test.py)
set_tests_properties(query_text PROPERTIES
  TIMEOUT 600 ENVIRONMENT "WEIR=$<TARGET_FILE:weir_cli>;PYTHONPATH=${PROJECT_SOURCE_DIR}/tests/tools")
add_test(NAME query_numbers COMMAND ${PROJECT_SOURCE_DIR}/build/venv/bin/python -B
  ${CMAKE_CURRENT_SOURCE_DIR}/numbers_test.py)
set_tests_properties(query_numbers PROPERTIES
  TIMEOUT 600 ENVIRONMENT "WEIR=$<TARGET_FILE:weir_cli>;PYTHONPATH=${PROJECT_SOURCE_DIR}/tests/tools")
add_test(NAME query_times COMMAND ${PROJECT_SOURCE_DIR}/build/venv/bin/python -B ${CMAKE_CURRENT_SOURCE_DIR}/times_test.py)
set_tests_properties(query_times PROPERTIES
  TIMEOUT 600 ENVIRONMENT "WEIR=$<TARGET_FILE:weir_cli>;PYTHONPATH=${PROJECT_SOURCE_DIR}/tests/tools")

weir_test(expression_test SOURCES expression_test.cpp reference_test.cpp LIBRARIES weir_planner GTest::gmock)
target_compile_definitions(expression_test PRIVATE WEIR_FUNCTIONS_PAGE="${PROJECT_SOURCE_DIR}/docs/functions.md")

if(NOT WEIR_SANITIZE)
  weir_program_test(query_simulation simulation.cpp ../core/simulation/failing_memory.cpp ../core/simulation/fibers.cpp)
  target_link_libraries(query_simulation PRIVATE weir_planner)
endif()
