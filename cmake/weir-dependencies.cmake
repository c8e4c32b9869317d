# Finds the dependencies that have no CMake package, for weir's build and again for each host, so that
# no path on the build machine is exported. Further arguments, such as REQUIRED, go to the search.

# Sets WEIR_CONCURRENTQUEUE_DIR. Version 1.0.4 added a folder.
function(weir_find_concurrentqueue)
  find_path(WEIR_CONCURRENTQUEUE_DIR
    NAMES concurrentqueue/moodycamel/concurrentqueue.h concurrentqueue/concurrentqueue.h ${ARGN})
endfunction()

# Makes the target weir::NAME if the library is there.
function(weir_find_library name)
  string(TOUPPER WEIR_${name}_LIBRARY path)
  find_library(${path} ${name} ${ARGN})
  if(${path} AND NOT TARGET weir::${name})
    add_library(weir::${name} UNKNOWN IMPORTED)
    set_target_properties(weir::${name} PROPERTIES IMPORTED_LOCATION ${${path}})
  endif()
endfunction()
