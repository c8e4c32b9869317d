# A program with its own main, because it takes over operator new and the stack.
function(weir_fiber_test name)
  add_executable(${name} ${ARGN})
  target_include_directories(${name} PRIVATE ${PROJECT_SOURCE_DIR}/tests)
  # The fortified longjmp refuses to change stacks.
  target_compile_options(${name} PRIVATE -O1 -U_FORTIFY_SOURCE)
  target_link_libraries(${name} PRIVATE weir::weir)
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
  add_test(NAME ${name} COMMAND ${name})
  set_tests_properties(${name} PROPERTIES TIMEOUT 600)
endfunction()

if(NOT WEIR_SANITIZE)
  find_path(WEIR_RELACY_DIR relacy/relacy.hpp REQUIRED)
  weir_fiber_test(core_model_check model/model_check.cpp)
  target_include_directories(core_model_check SYSTEM PRIVATE ${WEIR_RELACY_DIR})

  weir_fiber_test(core_simulation
    simulation/failing_memory.cpp simulation/fibers.cpp simulation/simulation.cpp simulation/subjects.cpp)
endif()
