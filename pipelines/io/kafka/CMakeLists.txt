# Only the command links this, and it does without if librdkafka is missing.
find_path(WEIR_RDKAFKA_DIR librdkafka/rdkafka.h)
weir_find_library(rdkafka)
if(NOT WEIR_RDKAFKA_DIR OR NOT TARGET weir::rdkafka)
  message(STATUS "Building without Kafka, since librdkafka was not found")
  return()
endif()

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(weir_kafka STATIC ${sources})
target_include_directories(weir_kafka SYSTEM PUBLIC ${WEIR_RDKAFKA_DIR})
target_link_libraries(weir_kafka PUBLIC weir_output weir_input PRIVATE weir::rdkafka)
# The time for each message is spent in librdkafka, and in the reader and writer of JSON.
target_compile_options(weir_kafka PRIVATE ${WEIR_LIGHT_OPTIMISATION})
weir_compile_together(weir_kafka)
