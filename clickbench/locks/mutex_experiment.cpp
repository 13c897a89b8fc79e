// Stoa's SharedMutex against std::shared_mutex: what readers pay, and how long they can keep a writer waiting.
#include <shared_mutex>
#include "clickbench/locks/experiment.h"
#include "metrics/shared_mutex.h"

namespace stoa {
namespace {
constexpr size_t kWorkUnderLock = 1000;
constexpr std::chrono::milliseconds kWritePause{1};

template <class Lock, class ReadGuard, class WriteGuard>
void measureMutex(std::string_view variant, size_t readers, Lock mutex) {
  const auto touch = [&](size_t) { const ReadGuard lock(mutex); };
  report("readers", variant, readers, measure({readers, touch}));

  const auto read = [&](size_t) {
    const ReadGuard lock(mutex);
    work(kWorkUnderLock);
  };
  const auto write = [&] { const WriteGuard lock(mutex); };
  report("writer", variant, readers, measure({readers, read, write, kWritePause}));
}
}  // namespace

void runMutexExperiment() {
  using Standard = std::shared_mutex;
  for (const size_t readers : {1, 2, 8, 32}) {
    measureMutex<Standard, std::shared_lock<Standard>, std::lock_guard<Standard>>("std::shared_mutex", readers, {});
    measureMutex<SharedMutex, SharedLockGuard, LockGuard<SharedMutex>>("SharedMutex", readers,
                                                                       SharedMutex(LockKind::Context));
  }
}
}  // namespace stoa
