find_package(Threads REQUIRED)
find_package(mimalloc REQUIRED)
find_path(WEIR_CONCURRENTQUEUE_DIR concurrentqueue/concurrentqueue.h REQUIRED)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_library(weir_core STATIC ${sources})
add_library(weir::weir ALIAS weir_core)
set_target_properties(weir_core PROPERTIES EXPORT_NAME weir)
target_compile_features(weir_core PUBLIC cxx_std_20)
target_include_directories(weir_core PUBLIC
  $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}> $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
target_include_directories(weir_core SYSTEM PUBLIC $<BUILD_INTERFACE:${WEIR_CONCURRENTQUEUE_DIR}>)
target_link_libraries(weir_core PUBLIC Threads::Threads)

if(WEIR_SANITIZE)
  # Sanitizers cannot see into mimalloc's blocks.
  target_compile_definitions(weir_core PRIVATE WEIR_PLAIN_NEW)
else()
  # libmimalloc also exports malloc and operator new. Naming the standard libraries just before it
  # keeps theirs first in the lookup order, and still after any allocator that the host links itself.
  target_link_libraries(weir_core PRIVATE "-Wl,--push-state,--no-as-needed,-lstdc++,-lc,--pop-state" mimalloc)
endif()
