# The installed package: headers, static libraries, and what find_package(weir) and pkg-config need.
include(CMakePackageConfigHelpers)
set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/weir)

# The .pc files find the prefix from their own place, so that an installation can be moved.
file(RELATIVE_PATH pc_to_prefix ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_PREFIX})
string(REGEX REPLACE "/$" "" pc_to_prefix ${pc_to_prefix})
file(RELATIVE_PATH prefix_to_include ${CMAKE_INSTALL_PREFIX} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
file(RELATIVE_PATH prefix_to_lib ${CMAKE_INSTALL_PREFIX} ${CMAKE_INSTALL_FULL_LIBDIR})
function(install_pkg_config name)
  configure_file(cmake/${name}.pc.in ${name}.pc @ONLY)
  install(FILES ${PROJECT_BINARY_DIR}/${name}.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
endfunction()

install_pkg_config(weir)
install(TARGETS weir_core EXPORT weir-core)
install(EXPORT weir-core NAMESPACE weir:: DESTINATION ${package_dir})
install(DIRECTORY core/weir TYPE INCLUDE FILES_MATCHING PATTERN *.hpp)

if(WEIR_BUILD_QUERY)
  # Each comes before those that it uses.
  set(query_libraries weir_query weir_stream weir_planner weir_capture weir_typed weir_output weir_input weir_rows)
  list(JOIN query_libraries " -l" query_link_line)
  install_pkg_config(weir-query)
  install(TARGETS ${query_libraries} EXPORT weir-query)
  install(EXPORT weir-query NAMESPACE weir:: DESTINATION ${package_dir})
  install(DIRECTORY pipelines/weir TYPE INCLUDE FILES_MATCHING PATTERN *.hpp)
  install(DIRECTORY pipelines/recipes DESTINATION ${CMAKE_INSTALL_DATADIR}/weir FILES_MATCHING PATTERN *.sql)
endif()
install(FILES README.md TYPE DOC)
install(DIRECTORY docs TYPE DOC)
install(DIRECTORY pipelines/examples DESTINATION ${CMAKE_INSTALL_DOCDIR}/pipelines FILES_MATCHING PATTERN *.cpp)

# A later release runs every program that an earlier one did.
write_basic_package_version_file(weir-config-version.cmake COMPATIBILITY AnyNewerVersion)
install(FILES cmake/weir-config.cmake cmake/weir-dependencies.cmake ${PROJECT_BINARY_DIR}/weir-config-version.cmake
  DESTINATION ${package_dir})

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The weir maintainers")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
# mimalloc is loaded and not linked, so the scan for shared libraries misses it.
set(CPACK_DEBIAN_PACKAGE_DEPENDS "libconcurrentqueue-dev, libmimalloc-dev")
if(WEIR_BUILD_QUERY)
  string(APPEND CPACK_DEBIAN_PACKAGE_DEPENDS
    ", libarchive-dev, libcctz-dev, libfmt-dev, libre2-dev, libxxhash-dev, libzstd-dev, tzdata, zlib1g-dev")
endif()
# Without the Arrow part, whose libraries are not Debian's.
set(CPACK_INSTALL_CMAKE_PROJECTS "${PROJECT_BINARY_DIR};weir;Unspecified;/")
include(CPack)
