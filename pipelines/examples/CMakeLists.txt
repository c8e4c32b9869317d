foreach(example feed_handler strategy telemetry)
  add_executable(${example} ${example}.cpp)
  set_target_properties(${example} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/examples)
endforeach()
target_link_libraries(feed_handler PRIVATE weir::query)
target_link_libraries(strategy PRIVATE weir::query)
target_link_libraries(telemetry PRIVATE weir::weir)

# Each checks its own results, and says so in its exit status.
add_test(NAME feed_handler COMMAND feed_handler ${CMAKE_CURRENT_BINARY_DIR}/trades.weir)
add_test(NAME strategy COMMAND strategy ${CMAKE_CURRENT_BINARY_DIR}/ticks.weir)
add_test(NAME telemetry COMMAND telemetry)
