# `cmake --install` lays down the program, the libraries that no system package provides, and the manual.

# CMake's own way ends the built program's search path with an empty entry, which stands for the current folder.
set_target_properties(stoa PROPERTIES BUILD_WITH_INSTALL_RPATH ON)
install(TARGETS stoa)
install(FILES packaging/stoa.1 DESTINATION share/man/man1)

if(wheel_libraries)
  set_target_properties(stoa PROPERTIES INSTALL_RPATH ${STOA_PYARROW_DIR}:$ORIGIN/../lib/stoa)
  install(CODE [[file(RPATH_SET FILE "$ENV{DESTDIR}${CMAKE_INSTALL_PREFIX}/bin/stoa" NEW_RPATH "$ORIGIN/../lib/stoa")]])
  file(REAL_PATH ${STOA_PYARROW_DIR} pyarrow)
  cmake_path(GET pyarrow PARENT_PATH site_packages)
  file(GLOB_RECURSE notices ${site_packages}/pyarrow-*.dist-info/*.txt)
  list(FILTER notices INCLUDE REGEX "/(LICENSE|NOTICE)\\.txt$")
  if(NOT notices)
    install(CODE "message(FATAL_ERROR \"Arrow's licence is missing from ${site_packages}/pyarrow-*.dist-info\")")
  endif()
  install(FILES ${wheel_libraries} DESTINATION lib/stoa)
  # Not under share/doc, which slim container images leave out.
  install(FILES ${notices} DESTINATION share/stoa/licenses/arrow)
endif()

# Laid out as in the checkout, so that the pages' links hold.
install(FILES README.md CONTRIBUTING.md DESTINATION share/doc/stoa)
install(FILES clickbench/README.md DESTINATION share/doc/stoa/clickbench)
# The Spark package's demo is left out, as it needs the checkout's tests.
install(DIRECTORY configs docs spark DESTINATION share/doc/stoa
  REGEX "/(__pycache__|__main__\\.py|config\\.d|users\\.d)$|\\.(key|pem)$" EXCLUDE)
