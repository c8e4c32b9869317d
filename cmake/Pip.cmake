# For a build by pip, which installs no Debian package: names all that are missing, and not just the first.
set(WEIR_PYTHON ${Python_EXECUTABLE})
# Or a conda environment on the PATH would supply the libraries.
set(CMAKE_FIND_USE_SYSTEM_ENVIRONMENT_PATH OFF)

set(missing_packages "")
function(need_header package)
  find_path(WEIR_HEADER_OF_${package} NAMES ${ARGN} HINTS ${Python_INCLUDE_DIR})
  if(NOT WEIR_HEADER_OF_${package})
    set(missing_packages "${missing_packages} ${package}" PARENT_SCOPE)
  endif()
endfunction()

need_header(python3-dev Python.h)
need_header(libcctz-dev cctz/time_zone.h)
need_header(libcli11-dev CLI/App.hpp)
need_header(libconcurrentqueue-dev concurrentqueue/moodycamel/concurrentqueue.h concurrentqueue/concurrentqueue.h)
need_header(libfast-float-dev fast_float/fast_float.h)
need_header(libfmt-dev fmt/format.h)
need_header(libmimalloc-dev mimalloc.h)
need_header(libre2-dev re2/re2.h)
need_header(libxxhash-dev xxhash.h)
need_header(libzstd-dev zstd.h)
need_header(zlib1g-dev zlib.h)
set(WEIR_ZONES /usr/share/zoneinfo)
if(NOT EXISTS ${WEIR_ZONES}/UTC)
  string(APPEND missing_packages " tzdata")
endif()

if(missing_packages)
  message(FATAL_ERROR "weir cannot be built without some libraries. On Debian, this installs them:\n"
                      "  apt-get install${missing_packages}\n")
endif()
