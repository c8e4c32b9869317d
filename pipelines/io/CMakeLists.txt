add_library(weir_input INTERFACE)
target_link_libraries(weir_input INTERFACE weir_rows)

foreach(folder output capture)
  if(EXISTS ${CMAKE_CURRENT_SOURCE_DIR}/${folder}/CMakeLists.txt)
    add_subdirectory(${folder})
  endif()
endforeach()
