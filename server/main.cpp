// The program's entry.
#include <csignal>
#include "common/memory/object_memory.h"
#include "server/commands/command_line.h"

int main(int argc, char** argv) {
  // A closed pipe and a file that is too large are then errors of the call that meets them.
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
  return stoa::runCommandLine(argc, argv);
}

/// jemalloc reads this as it starts. Aggregation frees and remakes large tables: the first option lets their extents
/// be reused for smaller ones, and the others keep freed memory for five seconds, which saves page faults.
extern "C" {
const char* malloc_conf = "lg_extent_max_active_fit:8,oversize_threshold:0,muzzy_decay_ms:0,dirty_decay_ms:5000";
}

// A sanitizer brings its own.
#if !__has_feature(address_sanitizer) && !__has_feature(thread_sanitizer) && \
    !__has_feature(undefined_behavior_sanitizer)
void* operator new(size_t bytes) { return stoa::allocateObject(bytes); }
void* operator new[](size_t bytes) { return stoa::allocateObject(bytes); }
void operator delete(void* object) noexcept { stoa::freeObject(object); }
void operator delete[](void* object) noexcept { stoa::freeObject(object); }
void operator delete(void* object, size_t bytes) noexcept { stoa::freeObject(object, bytes); }
void operator delete[](void* object, size_t bytes) noexcept { stoa::freeObject(object, bytes); }
#endif
