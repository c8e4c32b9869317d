# The optional part, which is built against an installed Arrow, or else against the one in pyarrow's wheel.
# Sets `wheel` to the folder of pyarrow, if WEIR_PYTHON has it.
function(find_pyarrow)
  execute_process(
    COMMAND ${WEIR_PYTHON} -c "import importlib.util as u; print(u.find_spec('pyarrow').submodule_search_locations[0])"
    OUTPUT_VARIABLE folder OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
  set(wheel ${folder} PARENT_SCOPE)
endfunction()

if(NOT SKBUILD)
  find_package(Parquet 19 QUIET CONFIG)
endif()
if(NOT TARGET Parquet::parquet_shared)
  find_pyarrow()
  file(GLOB libraries ${wheel}/libarrow.so.* ${wheel}/libparquet.so.*)
  if(NOT wheel OR NOT libraries)
    message(STATUS "Building without Parquet and Arrow files; tools/add-arrow adds them")
    return()
  endif()
endif()

add_library(weir_arrow_part MODULE module.cpp)
set_target_properties(weir_arrow_part PROPERTIES
  PREFIX "" OUTPUT_NAME weir-arrow LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR} INSTALL_RPATH $ORIGIN)
target_include_directories(weir_arrow_part PRIVATE ${PROJECT_SOURCE_DIR}/pipelines)
target_compile_options(weir_arrow_part PRIVATE ${WEIR_LIGHT_OPTIMISATION})
install(TARGETS weir_arrow_part DESTINATION ${WEIR_ARROW_DESTINATION} COMPONENT arrow OPTIONAL)

if(TARGET Parquet::parquet_shared)
  target_link_libraries(weir_arrow_part PRIVATE Parquet::parquet_shared)
  set_target_properties(weir_arrow_part PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
  return()
endif()
target_include_directories(weir_arrow_part SYSTEM PRIVATE ${wheel}/include)
target_link_libraries(weir_arrow_part PRIVATE ${libraries})
# Each pyarrow has another ABI, so the part takes these with it, and works beside any pyarrow or none.
file(GLOB licences ${wheel}-*.dist-info/licenses/*)
install(FILES ${libraries} DESTINATION ${WEIR_ARROW_DESTINATION} COMPONENT arrow)
install(FILES ${licences} DESTINATION ${WEIR_ARROW_DESTINATION}/arrow-licences COMPONENT arrow)
