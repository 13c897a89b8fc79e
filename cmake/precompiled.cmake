# Precompiles the standard library, whose parsing is otherwise two fifths of the build.
#
# CMake's own precompiled headers hold the build folder's path, so ccache would hand one checkout another's. This one is
# made from a system header alone. scripts/lint compiles without it, and so notices a missing include.

find_file(STOA_STANDARD_HEADER bits/stdc++.h PATHS ${CMAKE_CXX_IMPLICIT_INCLUDE_DIRECTORIES})

# Has SOURCES compile with the header, built as NAME.pch with this folder's flags and then FLAGS.
function(stoa_precompile name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;FLAGS")
  if(NOT STOA_STANDARD_HEADER)
    return()
  endif()
  set(pch ${CMAKE_CURRENT_BINARY_DIR}/${name}.pch)
  if(NOT TARGET ${name}_pch)
    string(TOUPPER "${CMAKE_BUILD_TYPE}" type)
    separate_arguments(flags UNIX_COMMAND "${CMAKE_CXX_FLAGS} ${CMAKE_CXX_FLAGS_${type}}")
    get_directory_property(options COMPILE_OPTIONS)
    add_custom_command(OUTPUT ${pch} DEPENDS ${CMAKE_CXX_COMPILER} DEPFILE ${pch}.d VERBATIM
      COMMAND ${CMAKE_CXX_COMPILER} -std=c++${CMAKE_CXX_STANDARD} ${flags} ${options} ${arg_FLAGS} -w
              -fpch-instantiate-templates -x c++-header ${STOA_STANDARD_HEADER} -o ${name}.pch
              -MD -MF ${name}.pch.d -MT ${pch})
    add_custom_target(${name}_pch DEPENDS ${pch})
  endif()
  set_source_files_properties(${arg_SOURCES} PROPERTIES COMPILE_OPTIONS "-include-pch;${pch}" OBJECT_DEPENDS ${pch})
endfunction()
