# Settings for weir's own targets. They are scoped to this folder, so a host does not inherit them.
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

add_compile_options(-Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wno-sign-conversion)
# A fused multiply-add rounds differently, and a capture must replay to the same bytes anywhere.
add_compile_options(-ffp-contract=off)
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
  # Lets position-independent code inline its own functions. g++ 12 sees overlaps in plain
  # std::string concatenation (its bug 105329).
  add_compile_options(-fno-semantic-interposition -Wno-restrict)
endif()
if(WEIR_WERROR)
  add_compile_options(-Werror)
endif()

if(WEIR_SANITIZE)
  add_compile_definitions(WEIR_ASSERTIONS)
  add_compile_options(-fsanitize=${WEIR_SANITIZE} -fno-sanitize-recover=all -fno-omit-frame-pointer)
  add_link_options(-fsanitize=${WEIR_SANITIZE})
endif()

# For a folder of libraries. They are static, and a plug-in that links them must not export them. They are
# also all that the fuzzers need to see into.
macro(weir_library_folder)
  set(CMAKE_CXX_VISIBILITY_PRESET hidden)
  set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)
  if(WEIR_BUILD_FUZZERS)
    add_compile_options(-fsanitize=fuzzer-no-link)
  endif()
endmacro()

# Most of the time to compile a small file goes on its headers, so a target's files share that work. In a
# debug build, where files are edited one at a time, that is left to CMAKE_UNITY_BUILD.
function(weir_compile_together target)
  if(NOT CMAKE_BUILD_TYPE STREQUAL Debug)
    set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 12)
  endif()
endfunction()

# For a target in which only the given files see every row. They alone are compiled apart, and optimised fully.
# The rest are a target of their own, since g++ 12 crashes on a header precompiled at another level.
function(weir_optimise_only target)
  if(CMAKE_BUILD_TYPE STREQUAL Debug)
    return()
  endif()
  get_target_property(cold ${target} SOURCES)
  list(TRANSFORM ARGN PREPEND ${CMAKE_CURRENT_SOURCE_DIR}/ REGEX "^[^/]" OUTPUT_VARIABLE hot)
  list(REMOVE_ITEM cold ${hot})
  add_library(${target}_cold OBJECT ${cold})
  target_include_directories(${target}_cold PRIVATE $<TARGET_PROPERTY:${target},INCLUDE_DIRECTORIES>)
  target_compile_definitions(${target}_cold PRIVATE $<TARGET_PROPERTY:${target},COMPILE_DEFINITIONS>)
  target_compile_options(${target}_cold PRIVATE -O1)
  weir_compile_together(${target}_cold)
  set_target_properties(${target} PROPERTIES SOURCES "${hot};$<TARGET_OBJECTS:${target}_cold>")
  target_compile_options(${target} PRIVATE -O3)
endfunction()

# The level for code whose compiling takes longer than its running.
set(WEIR_LIGHT_OPTIMISATION $<$<NOT:$<CONFIG:Debug>>:-O1>)
