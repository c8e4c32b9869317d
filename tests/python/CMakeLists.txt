# The Python package of this build: each *_test.py is one test.
file(GLOB scripts CONFIGURE_DEPENDS *_test.py)
foreach(script ${scripts})
  cmake_path(GET script STEM name)
  add_test(NAME python_${name} COMMAND ${WEIR_PYTHON} -B ${script})
  set_tests_properties(python_${name} PROPERTIES
    TIMEOUT 600 ENVIRONMENT "PYTHONPATH=${PROJECT_BINARY_DIR}/python;PYTHONDONTWRITEBYTECODE=1")
endforeach()
