#include "metrics/shared_mutex.h"
#include <linux/futex.h>
#include <sys/syscall.h>
#include <unistd.h>
#include <climits>
#include <optional>
#include "metrics/gauges.h"

// The analysis checks the users of a mutex; it cannot see how one is built.
#pragma clang diagnostic ignored "-Wthread-safety-analysis"

namespace stoa {
namespace {
constexpr uint32_t kWriter = 1U << 31;    ///< A writer holds the mutex, or waits for the last readers to leave.
constexpr uint32_t kSleepers = 1U << 30;  ///< Only ever set beside kWriter, and cleared with it.
constexpr uint32_t kReaders = kSleepers - 1;

struct LockMetrics {
  ProfileEvent acquisitions;
  ProfileEvent wait_time;
  Gauge waiting;
};

constexpr std::array<std::optional<LockMetrics>, 3> kMetricsByKind{
    std::nullopt,
    LockMetrics{ProfileEvent::ContextLock, ProfileEvent::ContextLockWaitMicroseconds, Gauge::ContextLockWait},
    LockMetrics{ProfileEvent::PartsLocks, ProfileEvent::PartsLockWaitMicroseconds, Gauge::PartsLockWait},
};

const std::optional<LockMetrics>& metricsOf(LockKind kind) { return kMetricsByKind[static_cast<size_t>(kind)]; }
}  // namespace

void SharedMutex::lock() {
  addWhenNoWriter(kWriter);
  for (uint32_t seen = 0; ((seen = state_.load(std::memory_order_acquire)) & kReaders) != 0;) sleepWhile(seen);
}

void SharedMutex::unlock() {
  if (state_.exchange(0, std::memory_order_release) & kSleepers) wakeAll();
}

void SharedMutex::lockShared() { addWhenNoWriter(1); }

void SharedMutex::unlockShared() {
  if (state_.fetch_sub(1, std::memory_order_release) == (kWriter | kSleepers | 1)) wakeAll();
}

void SharedMutex::addWhenNoWriter(uint32_t amount) {
  if (const auto& metrics = metricsOf(kind_)) countEvent(metrics->acquisitions);
  uint32_t seen = state_.load(std::memory_order_relaxed);
  while (true) {
    if (seen & kWriter) {
      sleepWhile(seen);
      seen = state_.load(std::memory_order_relaxed);
    } else if (state_.compare_exchange_weak(seen, seen + amount, std::memory_order_acquire,
                                            std::memory_order_relaxed)) {
      return;
    }
  }
}

void SharedMutex::sleepWhile(uint32_t seen) {
  if (!state_.compare_exchange_strong(seen, seen | kSleepers, std::memory_order_relaxed)) return;
  std::optional<GaugeIncrement> waiting;
  std::optional<EventTimer> timer;
  if (const auto& metrics = metricsOf(kind_)) {
    timer.emplace(metrics->wait_time);
    waiting.emplace(metrics->waiting);
  }
  syscall(SYS_futex, &state_, FUTEX_WAIT_PRIVATE, seen | kSleepers, nullptr, nullptr, 0);
}

void SharedMutex::wakeAll() { syscall(SYS_futex, &state_, FUTEX_WAKE_PRIVATE, INT_MAX, nullptr, nullptr, 0); }
}  // namespace stoa
