find_package(GTest REQUIRED)
find_package(Python3 REQUIRED COMPONENTS Interpreter)

add_compile_definitions(WEIR_ASSERTIONS WEIR_CHECKPOINT_FOLDER="${CMAKE_CURRENT_SOURCE_DIR}/checkpoints")

# weir_test(NAME SOURCES ... LIBRARIES ... [LABELS ...]): one GoogleTest program, run as one CTest test.
function(weir_test name)
  cmake_parse_arguments(PARSE_ARGV 1 test "" "" "SOURCES;LIBRARIES;LABELS")
  add_executable(${name} ${test_SOURCES})
  target_include_directories(${name} PRIVATE ${PROJECT_SOURCE_DIR}/tests)
  target_compile_options(${name} PRIVATE ${WEIR_LIGHT_OPTIMISATION})
  weir_compile_together(${name})
  target_link_libraries(${name} PRIVATE ${test_LIBRARIES} GTest::gtest_main)
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
  add_test(NAME ${name} COMMAND ${name} --gtest_brief=1)
  set_tests_properties(${name} PROPERTIES TIMEOUT 600 LABELS "${test_LABELS}")
endfunction()

add_subdirectory(core)
add_subdirectory(host)
add_subdirectory(query)
add_subdirectory(io)
add_subdirectory(tools)
if(WEIR_BUILD_PYTHON)
  add_subdirectory(python)
endif()
if(WEIR_BUILD_FUZZERS)
  add_subdirectory(fuzz)
endif()

set(worker_counts 0,1,3)
set(resumed_share 1)
if(WEIR_SANITIZE)
  set(worker_counts 3)  # Starting a sanitized program is most of what a case costs.
  set(resumed_share 0.2)
endif()
add_test(NAME conformance
  COMMAND Python3::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/conformance/run $<TARGET_FILE:weir_cli> --workers ${worker_counts})
add_test(NAME conformance_resumed
  COMMAND Python3::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/conformance/resume $<TARGET_FILE:weir_cli> --share ${resumed_share})
add_test(NAME docs COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/docs/console_test.py)
set_tests_properties(docs PROPERTIES ENVIRONMENT WEIR=$<TARGET_FILE:weir_cli>)

# What TSan has something to say about.
add_custom_target(threaded_tests)
add_dependencies(threaded_tests weir_cli core_stages_test core_threads_test host_test input_test capture_test)
set_tests_properties(conformance conformance_resumed PROPERTIES LABELS threads)

if(NOT WEIR_SANITIZE)
  add_test(NAME packaging COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/packaging/packaging_test.py)
  set_tests_properties(packaging PROPERTIES
    COST 1000 ENVIRONMENT "WEIR_BUILD=${PROJECT_BINARY_DIR};CXX=${CMAKE_CXX_COMPILER}")
endif()
