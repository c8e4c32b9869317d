find_package(Threads REQUIRED)
find_package(mimalloc REQUIRED)
weir_find_concurrentqueue(REQUIRED)

weir_library_folder()

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_library(weir_core STATIC ${sources})
add_library(weir::weir ALIAS weir_core)
set_target_properties(weir_core PROPERTIES EXPORT_NAME weir)
target_compile_features(weir_core PUBLIC cxx_std_20)
target_include_directories(weir_core PUBLIC
  $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}> $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
target_include_directories(weir_core SYSTEM PUBLIC $<BUILD_INTERFACE:${WEIR_CONCURRENTQUEUE_DIR}>)
target_link_libraries(weir_core PUBLIC Threads::Threads PRIVATE ${CMAKE_DL_LIBS})

# Only its header: weir/state/system_memory.cpp loads the library, and says why it is not linked.
target_include_directories(weir_core SYSTEM PRIVATE $<TARGET_PROPERTY:mimalloc,INTERFACE_INCLUDE_DIRECTORIES>)

weir_compile_together(weir_core)
# The tests listen to its calls, and the linker can only show them those between objects.
set_source_files_properties(weir/state/system_memory.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
