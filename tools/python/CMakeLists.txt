set(Python_EXECUTABLE ${WEIR_PYTHON})
find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module)
execute_process(COMMAND ${WEIR_PYTHON} -m nanobind --cmake_dir
  OUTPUT_VARIABLE nanobind_DIR OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
find_package(nanobind REQUIRED CONFIG)

# Its own sources are compiled in this folder, and are not ours to warn about.
get_directory_property(own_options COMPILE_OPTIONS)
set_directory_properties(PROPERTIES COMPILE_OPTIONS "")

# A Python process joins no group and reads no topic; the command in the package does.
nanobind_add_module(weir_python NB_DOMAIN weir NB_SUPPRESS_WARNINGS NOSTRIP
  native/module.cpp native/batch_query.cpp native/live_stream.cpp ../weir/kafka/absent.cpp)
target_link_libraries(weir_python PRIVATE weir_run weir_query)
target_link_options(weir_python PRIVATE LINKER:--exclude-libs,ALL)
target_compile_definitions(weir_python PRIVATE WEIR_VERSION="${PROJECT_VERSION}")
target_compile_options(weir_python PRIVATE ${own_options})
weir_compile_together(weir_python)
# With a RUNPATH, even $ORIGIN, conda's Python would load the system's libstdc++, which its pyarrow cannot use.
set(package ${PROJECT_BINARY_DIR}/python/weir)
set_target_properties(weir_python PROPERTIES OUTPUT_NAME _native LIBRARY_OUTPUT_DIRECTORY ${package} SKIP_BUILD_RPATH ON)

if(SKBUILD)
  install(TARGETS weir_python weir_cli DESTINATION weir COMPONENT python)
  install(DIRECTORY ${WEIR_ZONES}/ DESTINATION weir/zoneinfo COMPONENT python REGEX "/(posix|right|localtime)$" EXCLUDE)
  return()
endif()

# The package as the tests use it, with PYTHONPATH set to the folder above.
file(GLOB modules CONFIGURE_DEPENDS weir/*.*)
file(MAKE_DIRECTORY ${package})
foreach(path ${modules} ${PROJECT_BINARY_DIR}/weir ${PROJECT_BINARY_DIR}/weir-arrow.so)
  cmake_path(GET path FILENAME name)
  file(CREATE_LINK ${path} ${package}/${name} SYMBOLIC)
endforeach()
