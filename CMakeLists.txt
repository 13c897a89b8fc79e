cmake_minimum_required(VERSION 3.25)
project(stoa VERSION 0.1.0 LANGUAGES CXX)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(STOA_SANITIZERS "" CACHE STRING "A list for -fsanitize. A sanitizer's allocator replaces jemalloc.")

find_program(CCACHE ccache)
if(CCACHE)
  set(CMAKE_CXX_COMPILER_LAUNCHER env CCACHE_BASEDIR=${PROJECT_SOURCE_DIR} CCACHE_NOHASHDIR=1 CCACHE_DEPEND=1
    CCACHE_SLOPPINESS=pch_defines,time_macros ${CCACHE})
endif()

add_compile_options(-Wall -Wextra -Wthread-safety -Werror -Wno-missing-field-initializers -fno-omit-frame-pointer)
add_compile_options(-Wno-deprecated-declarations) # libstdc++ 12 sets this off in its own std::stable_sort.
add_link_options(-fuse-ld=lld-19)
if(CMAKE_SYSTEM_PROCESSOR STREQUAL "x86_64")
  add_compile_options(-march=x86-64-v2) # The oldest CPU supported. Wider instructions are chosen at run time.
endif()
if(STOA_SANITIZERS)
  add_compile_options(-fsanitize=${STOA_SANITIZERS} -fno-sanitize-recover=all)
  add_link_options(-fsanitize=${STOA_SANITIZERS})
endif()
if(STOA_SANITIZERS MATCHES "fuzzer")
  add_compile_options(-fsanitize-coverage-ignorelist=${PROJECT_SOURCE_DIR}/tests/fuzz/unguided.txt)
endif()

include(cmake/dependencies.cmake)
include(cmake/precompiled.cmake)

# One library for each layer, made of every source file in its folder.
function(stoa_layer name)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${name}/*.cpp)
  list(FILTER sources EXCLUDE REGEX "/main\\.cpp$")
  stoa_precompile(optimised SOURCES ${sources})
  add_library(stoa_${name} STATIC ${sources})
  target_include_directories(stoa_${name} PUBLIC ${PROJECT_SOURCE_DIR})
  target_link_libraries(stoa_${name} ${ARGN})
endfunction()

stoa_layer(metrics PUBLIC Threads::Threads)
stoa_layer(common PUBLIC stoa_metrics fmt::fmt PRIVATE hwy cctz xxhash)
stoa_layer(sql PUBLIC stoa_common)
stoa_layer(storage PUBLIC stoa_common PRIVATE zstd xxhash)
stoa_layer(engine PUBLIC stoa_sql stoa_storage
  PRIVATE brotlidec bz2 crypto icuuc lz4 lzma psl re2 simdjson xxhash z zstd stoa_parquet)
stoa_layer(server PUBLIC stoa_engine PRIVATE brotlienc crypto edit lz4 ssl z zstd PocoXML PocoNet PocoFoundation)
# CLI11 takes long to optimise, and runs once.
set_source_files_properties(server/commands/command_line.cpp PROPERTIES
  COMPILE_OPTIONS -O0 COMPILE_DEFINITIONS STOA_VERSION="${PROJECT_VERSION}")

file(GLOB console_files CONFIGURE_DEPENDS server/console/page/*)
add_custom_command(OUTPUT console_files.cpp DEPENDS cmake/embed_console.cmake ${console_files} VERBATIM
  COMMAND ${CMAKE_COMMAND} -DFOLDER=${PROJECT_SOURCE_DIR}/server/console/page -DOUTPUT=console_files.cpp
          -P ${PROJECT_SOURCE_DIR}/cmake/embed_console.cmake)
target_sources(stoa_server PRIVATE ${PROJECT_BINARY_DIR}/console_files.cpp)

add_executable(stoa server/main.cpp)
target_link_libraries(stoa PRIVATE stoa_server stoa_allocator)
include(cmake/install.cmake)

add_subdirectory(tests EXCLUDE_FROM_ALL)
add_subdirectory(clickbench/cores EXCLUDE_FROM_ALL)
add_subdirectory(clickbench/locks EXCLUDE_FROM_ALL)
