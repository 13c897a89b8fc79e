file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(stoa_lock_experiments ${sources})
set_target_properties(stoa_lock_experiments PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
target_link_libraries(stoa_lock_experiments PRIVATE stoa_storage stoa_allocator)
