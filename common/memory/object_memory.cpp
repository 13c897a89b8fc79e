#include "common/memory/object_memory.h"
#include <jemalloc/jemalloc.h>
#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <map>
#include <mutex>
#include <new>
#include "common/memory/memory_budget.h"
#include "common/memory/process_memory.h"

#pragma weak mallocx
#pragma weak sdallocx

namespace stoa {
namespace {
constexpr size_t kChargedBytes = size_t{4} << 20;
/// A charged object has this alignment. Few others do, so `delete` seldom has to look one up.
constexpr size_t kChargedAlignment = size_t{64} << 10;
constexpr size_t kMostCounted = size_t{1} << 46;  ///< No more can be had, and sums of it do not overflow.

class Charges {
 public:
  void add(void* object, MemoryCharge charge) {
    Map entry;
    entry.emplace(object, std::move(charge));
    const std::lock_guard lock(mutex_);
    charges_.merge(entry);
  }

  void drop(void* object) {
    Map::node_type entry;  // Is deleted after the lock has gone.
    const std::lock_guard lock(mutex_);
    entry = charges_.extract(object);
  }

 private:
  using Map = std::map<void*, MemoryCharge>;
  std::mutex mutex_;
  Map charges_;
};

/// Never destroyed, since objects are deleted until the very end. Made in place, since `new` leads here.
Charges& charges() {
  alignas(Charges) static std::byte space[sizeof(Charges)];
  static Charges& all = *new (static_cast<void*>(space)) Charges;
  return all;
}

[[gnu::noinline]] void* allocateCharged(size_t bytes) {
  MemoryCharge charge(bytes);
  std::unique_ptr<void, decltype(&std::free)> object(mallocx(bytes, MALLOCX_ALIGN(kChargedAlignment)), std::free);
  if (!object) throw std::bad_alloc();
  charges().add(object.get(), std::move(charge));
  return object.release();
}
}  // namespace

void* allocateObject(size_t bytes) {
  if (bytes >= kChargedBytes && MemoryBudget::current()) [[unlikely]]
    return allocateCharged(bytes);
  admitUnchargedBytes(std::min(bytes, kMostCounted));
  void* object = std::malloc(std::max<size_t>(bytes, 1));
  if (!object) throw std::bad_alloc();
  return object;
}

void freeObject(void* object) noexcept {
  if (reinterpret_cast<uintptr_t>(object) % kChargedAlignment == 0 && object) [[unlikely]]
    charges().drop(object);
  std::free(object);
}

void freeObject(void* object, size_t bytes) noexcept {
  if (bytes >= kChargedBytes || bytes == 0 || !object) [[unlikely]]
    return freeObject(object);
  sdallocx(object, bytes, 0);
}
}  // namespace stoa
