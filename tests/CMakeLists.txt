file(GLOB_RECURSE sources CONFIGURE_DEPENDS unit/*.cpp)
add_executable(stoa_tests ${sources})
set_target_properties(stoa_tests PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
target_compile_options(stoa_tests PRIVATE -O0) # Catch2's macros are slow to optimise.
stoa_precompile(unoptimised SOURCES ${sources} FLAGS -O0)
target_link_libraries(stoa_tests PRIVATE stoa_server stoa_allocator)

find_package(Catch2 REQUIRED)
target_link_libraries(stoa_tests PRIVATE Catch2::Catch2)
