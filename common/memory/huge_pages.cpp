#include "common/memory/huge_pages.h"
#include <jemalloc/jemalloc.h>
#include <sys/mman.h>
#include <algorithm>
#include <atomic>
#include <cstdlib>
#include <thread>
#include <utility>
#include <vector>

// Null where a sanitizer's allocator replaces jemalloc.
#pragma weak mallctl
#pragma weak mallocx

namespace stoa {
namespace {
/// Above what jemalloc's thread caches hold, so that free() gives a block back to its arena.
constexpr size_t kLargeBytes = size_t{32} << 10;
/// Threads that share an arena reuse each other's memory, but also share its lock.
constexpr unsigned kCoresPerArena = 4;

extent_alloc_t* map_plainly = nullptr;

void* mapForHugePages(extent_hooks_t* hooks, void* wanted, size_t bytes, size_t alignment, bool* zero, bool* commit,
                      unsigned arena) {
  void* memory = map_plainly(hooks, wanted, bytes, alignment, zero, commit, arena);
  if (memory) ::madvise(memory, bytes, MADV_HUGEPAGE);
  return memory;
}

std::vector<unsigned> makeArenas() {
  extent_hooks_t* hooks = nullptr;
  size_t size = sizeof(void*);
  if (!&mallctl || mallctl("arena.0.extent_hooks", static_cast<void*>(&hooks), &size, nullptr, 0) != 0) return {};
  static extent_hooks_t advising = *hooks;
  map_plainly = std::exchange(advising.alloc, mapForHugePages);
  hooks = &advising;

  std::vector<unsigned> arenas(std::max(1U, std::thread::hardware_concurrency() / kCoresPerArena));
  for (unsigned& arena : arenas) {
    size = sizeof arena;
    if (mallctl("arenas.create", &arena, &size, static_cast<void*>(&hooks), sizeof(void*)) != 0) return {};
  }
  return arenas;
}

/// As flags of mallocx(); 0 if there is none.
int nextArena() {
  static const std::vector<unsigned> arenas = makeArenas();
  static std::atomic<size_t> threads = 0;
  return arenas.empty() ? 0 : MALLOCX_ARENA(arenas[threads++ % arenas.size()]);
}
}  // namespace

void* allocateBytes(size_t bytes, size_t alignment) {
  if (bytes > kLargeBytes) {
    thread_local const int arena = nextArena();
    if (arena != 0) return mallocx(bytes, arena | MALLOCX_TCACHE_NONE | MALLOCX_ALIGN(alignment));
  }
  if (alignment <= alignof(std::max_align_t)) return std::malloc(bytes);
  void* memory = nullptr;
  return ::posix_memalign(&memory, alignment, bytes) == 0 ? memory : nullptr;
}
}  // namespace stoa
