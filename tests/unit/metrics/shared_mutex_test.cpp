#include "metrics/shared_mutex.h"
#include <thread>
#include <vector>
#include "metrics/gauges.h"
#include "tests/unit/catch.h"

namespace stoa {
namespace {
void awaitWaiters(Gauge gauge, int64_t count) {
  while (gaugeValue(gauge) != count) std::this_thread::sleep_for(std::chrono::milliseconds(1));
}

void requireWaitIsCounted(LockKind kind, ProfileEvent acquisitions, ProfileEvent wait_time, Gauge waiting) {
  SharedMutex mutex(kind);
  EventCounters query;
  const EventValues before = serverEvents();
  std::thread reader;
  {
    const LockGuard held(mutex);
    reader = std::thread([&] {
      const SharedLockGuard lock(mutex);
      query.takeFromThread();
    });
    awaitWaiters(waiting, 1);
    std::this_thread::sleep_for(std::chrono::milliseconds(2));
  }
  reader.join();
  REQUIRE(query[acquisitions] == 1);
  REQUIRE(query[wait_time] >= 2000);
  REQUIRE(gaugeValue(waiting) == 0);
  const auto index = static_cast<size_t>(wait_time);
  REQUIRE(serverEvents()[index] - before[index] == query[wait_time]);
}
}  // namespace

TEST_CASE("a wait for the context lock or the parts lock is counted for the query and for the server") {
  using enum ProfileEvent;
  requireWaitIsCounted(LockKind::Context, ContextLock, ContextLockWaitMicroseconds, Gauge::ContextLockWait);
  requireWaitIsCounted(LockKind::Parts, PartsLocks, PartsLockWaitMicroseconds, Gauge::PartsLockWait);
}

TEST_CASE("a reader that comes after a waiting writer goes after it") {
  SharedMutex mutex(LockKind::Context);
  bool written = false;
  bool seen = false;
  std::vector<std::jthread> threads;
  {
    const SharedLockGuard held(mutex);
    threads.emplace_back([&] {
      const LockGuard lock(mutex);
      written = true;
    });
    awaitWaiters(Gauge::ContextLockWait, 1);
    threads.emplace_back([&] {
      const SharedLockGuard lock(mutex);
      seen = written;
    });
    awaitWaiters(Gauge::ContextLockWait, 2);
  }
  threads.clear();
  REQUIRE(seen);
}

TEST_CASE("readers never see half of a write, and no write is lost") {
  constexpr int kThreads = 6;
  constexpr int kRounds = 20'000;
  SharedMutex mutex;
  volatile int first = 0;
  volatile int second = 0;
  std::atomic<bool> torn = false;
  std::vector<std::jthread> threads(kThreads);
  for (std::jthread& thread : threads) {
    thread = std::jthread([&] {
      for (int round = 0; round < kRounds; ++round) {
        {
          const LockGuard lock(mutex);
          first = first + 1;
          second = second + 1;
        }
        const SharedLockGuard lock(mutex);
        if (first != second) torn = true;
      }
    });
  }
  threads.clear();
  REQUIRE(!torn);
  REQUIRE(int{first} == kThreads * kRounds);
}
}  // namespace stoa
