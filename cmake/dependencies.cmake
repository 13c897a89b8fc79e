# Finds the libraries that need more than their name on the link line.

find_package(Threads REQUIRED)
find_package(fmt REQUIRED)

add_library(stoa_allocator INTERFACE)
if(NOT STOA_SANITIZERS)
  target_link_libraries(stoa_allocator INTERFACE jemalloc)
endif()

# Arrow and Parquet: the system's, else those of the pyarrow wheel that the install script unpacks.
set(STOA_PYARROW_DIR ${PROJECT_SOURCE_DIR}/build/deps/pyarrow CACHE PATH "An unpacked pyarrow package")
add_library(stoa_parquet INTERFACE)
find_package(Parquet QUIET)
if(Parquet_FOUND)
  target_link_libraries(stoa_parquet INTERFACE Parquet::parquet_shared)
else()
  file(GLOB wheel_libraries ${STOA_PYARROW_DIR}/libparquet.so.* ${STOA_PYARROW_DIR}/libarrow.so.*)
  if(NOT wheel_libraries)
    message(FATAL_ERROR "Arrow and Parquet are missing from ${STOA_PYARROW_DIR}: run scripts/build")
  endif()
  target_include_directories(stoa_parquet SYSTEM INTERFACE ${STOA_PYARROW_DIR}/include)
  target_link_libraries(stoa_parquet INTERFACE ${wheel_libraries})
  # The wheel's Parquet exports part of another OpenSSL. Unless the system's is loaded first, the two mix and crash.
  target_link_options(stoa_parquet INTERFACE LINKER:--push-state,--no-as-needed,-lcrypto,--pop-state)
endif()
