file(GLOB_RECURSE sources CONFIGURE_DEPENDS unit/*.cpp)
file(GLOB shared_sources CONFIGURE_DEPENDS fuzz/*.cpp unit/storage/simulated_disk.cpp)
list(FILTER shared_sources EXCLUDE REGEX "/main\\.cpp$")
list(REMOVE_ITEM sources ${shared_sources})
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

# The unit tests replay what the fuzzer has found, so both have its targets.
add_library(stoa_fuzz_targets OBJECT ${shared_sources})
target_link_libraries(stoa_fuzz_targets PUBLIC stoa_server)
if(NOT STOA_SANITIZERS MATCHES "fuzzer")
  target_compile_options(stoa_fuzz_targets PRIVATE -O0)
  stoa_precompile(unoptimised SOURCES ${shared_sources} FLAGS -O0)
endif()

add_executable(stoa_fuzz fuzz/main.cpp) # For the asan preset.
target_link_libraries(stoa_fuzz PRIVATE stoa_fuzz_targets -fsanitize=fuzzer)

add_executable(stoa_tests ${sources})
target_compile_options(stoa_tests PRIVATE -O0) # Catch2's macros are slow to optimise.
stoa_precompile(unoptimised SOURCES ${sources} FLAGS -O0)
set_source_files_properties(unit/fuzz_findings_test.cpp PROPERTIES
  COMPILE_DEFINITIONS STOA_FINDINGS="${CMAKE_CURRENT_SOURCE_DIR}/fuzz/findings")
find_package(Catch2 REQUIRED)
target_link_libraries(stoa_tests PRIVATE stoa_fuzz_targets stoa_allocator Catch2::Catch2)
