#include "storage/buffer_pool.h"
#include "common/memory/buffer.h"
#include "tests/unit/catch.h"

namespace stoa {
namespace {
constexpr size_t kPageBytes = 4096;

struct CountingPool {
  std::shared_ptr<MemoryBudget> budget;
  BufferPool pool;
  size_t loads = 0;

  CountingPool(size_t capacity_pages, size_t budget_pages)
      : budget(std::make_shared<MemoryBudget>("max_server_memory_usage", budget_pages * kPageBytes)),
        pool(capacity_pages * kPageBytes, budget) {}

  std::shared_ptr<const void> get(UInt64 file, UInt64 page) {
    return pool.get({file, page * kPageBytes}, [&] {
      ++loads;
      return BufferPool::Entry{std::make_shared<Buffer<char>>(kPageBytes), kPageBytes};
    });
  }
  /// How many of the pages had to be loaded.
  size_t read(UInt64 file, size_t pages) {
    loads = 0;
    for (UInt64 page = 0; page < pages; ++page) get(file, page);
    return loads;
  }
};
}  // namespace

TEST_CASE("one pass over a large file leaves the pool within its capacity and the hot pages in it") {
  CountingPool cache(1000, 0);
  REQUIRE(cache.read(1, 200) == 200);
  REQUIRE(cache.read(1, 200) == 0);
  cache.read(2, 10000);
  REQUIRE(cache.pool.usedBytes() <= 1000 * kPageBytes);
  REQUIRE(cache.read(1, 200) <= 10);
}

TEST_CASE("a new working set replaces a stale one by its third pass") {
  CountingPool cache(1000, 0);
  for (int pass = 0; pass < 3; ++pass) cache.read(1, 800);
  for (int pass = 0; pass < 2; ++pass) cache.read(2, 700);
  REQUIRE(cache.read(2, 700) == 0);
}

TEST_CASE("a repeated scan that is larger than the pool keeps a part of itself, and the hot pages too") {
  CountingPool cache(1000, 0);
  for (int pass = 0; pass < 2; ++pass) cache.read(1, 200);
  for (int pass = 0; pass < 4; ++pass) cache.read(2, 1200);
  REQUIRE(cache.read(2, 1200) < 650);
  REQUIRE(cache.read(1, 200) == 0);
}

TEST_CASE("a pinned page is never evicted") {
  CountingPool cache(10, 0);
  const auto pinned = cache.get(1, 0);
  cache.read(2, 1000);
  cache.pool.shrink(SIZE_MAX);
  REQUIRE(cache.get(1, 0) == pinned);
  REQUIRE(cache.pool.usedBytes() < 2 * kPageBytes);
}

TEST_CASE("the pool gives way when the server's budget runs short") {
  CountingPool cache(1000, 100);
  cache.read(1, 500);
  const MemoryScope scope(cache.budget);
  REQUIRE_NOTHROW(MemoryCharge(95 * kPageBytes));
}

TEST_CASE("forgetting a file frees its pages and no others") {
  CountingPool cache(1000, 0);
  cache.read(1, 100);
  const size_t one_file = cache.budget->usedBytes();
  cache.read(2, 100);
  cache.pool.forget(1);
  REQUIRE(cache.budget->usedBytes() == one_file);
  REQUIRE(cache.read(2, 100) == 0);
}
}  // namespace stoa
