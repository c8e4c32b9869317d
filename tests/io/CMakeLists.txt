add_subdirectory(input)
add_subdirectory(output)
add_subdirectory(capture)
