# Where the part is installed. The Python package has it beside the command, as a build does.
set(WEIR_ARROW_DESTINATION ${CMAKE_INSTALL_LIBDIR}/weir)
file(RELATIVE_PATH part_from_program ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR}/weir)
if(SKBUILD)
  set(WEIR_ARROW_DESTINATION weir)
endif()

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(weir_arrow STATIC ${sources})
target_link_libraries(weir_arrow PUBLIC weir_typed PRIVATE fmt::fmt ${CMAKE_DL_LIBS})
target_compile_definitions(weir_arrow PRIVATE WEIR_ARROW_FROM_PROGRAM="${part_from_program}")
weir_compile_together(weir_arrow)

add_subdirectory(part)
