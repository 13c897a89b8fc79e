#include "metrics/profile_events.h"
#include <sys/resource.h>
#include <ctime>
#include <vector>
#include "metrics/mutex.h"

namespace stoa {
namespace {
/// Only the owning thread writes `totals`, so it needs no locked instruction; they are atomic for serverEvents().
struct alignas(64) ThreadEvents {
  ThreadEvents();
  ~ThreadEvents();
  ThreadEvents(const ThreadEvents&) = delete;
  ThreadEvents& operator=(const ThreadEvents&) = delete;

  uint64_t get(size_t index) const { return totals[index].load(std::memory_order_relaxed); }
  void set(ProfileEvent event, uint64_t value) {
    totals[static_cast<size_t>(event)].store(value, std::memory_order_relaxed);
  }
  void addTo(EventValues& sums) const {
    for (size_t index = 0; index < kProfileEventCount; ++index) sums[index] += get(index);
  }
  void sampleResourceUsage();

  std::array<std::atomic<uint64_t>, kProfileEventCount> totals{};
  EventValues taken{};
};

struct AllThreads {
  Mutex mutex;
  std::vector<const ThreadEvents*> running STOA_GUARDED_BY(mutex);
  EventValues ended STOA_GUARDED_BY(mutex){};
};

/// Never destroyed: threads may end after main() has.
AllThreads& allThreads() {
  static auto* const all = new AllThreads;
  return *all;
}

ThreadEvents::ThreadEvents() {
  AllThreads& all = allThreads();
  LockGuard lock(all.mutex);
  all.running.push_back(this);
}

ThreadEvents::~ThreadEvents() {
  AllThreads& all = allThreads();
  LockGuard lock(all.mutex);
  addTo(all.ended);
  std::erase(all.running, this);
}

uint64_t microseconds(timeval time) { return time.tv_sec * 1'000'000 + time.tv_usec; }

void ThreadEvents::sampleResourceUsage() {
  // The kernel settles a running thread's account only at a tick or when this clock is read. Most tasks are shorter.
  timespec settled{};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &settled);
  rusage usage{};
  if (getrusage(RUSAGE_THREAD, &usage) != 0) return;
  set(ProfileEvent::UserTimeMicroseconds, microseconds(usage.ru_utime));
  set(ProfileEvent::SystemTimeMicroseconds, microseconds(usage.ru_stime));
  set(ProfileEvent::SoftPageFaults, usage.ru_minflt);
  set(ProfileEvent::HardPageFaults, usage.ru_majflt);
}

thread_local ThreadEvents thread_events;
}  // namespace

std::span<const MetricDescription> describeProfileEvents() {
#define STOA_ROW(name, help) MetricDescription{#name, help},
  static constexpr std::array kRows{STOA_PROFILE_EVENTS(STOA_ROW)};
#undef STOA_ROW
  return kRows;
}

void countEvent(ProfileEvent event, uint64_t amount) {
  ThreadEvents& own = thread_events;
  own.set(event, own.get(static_cast<size_t>(event)) + amount);
}

void countMicroseconds(ProfileEvent event, std::chrono::nanoseconds elapsed) {
  countEvent(event, std::chrono::round<std::chrono::microseconds>(elapsed).count());
}

EventValues serverEvents() {
  AllThreads& all = allThreads();
  LockGuard lock(all.mutex);
  EventValues sums = all.ended;
  for (const ThreadEvents* thread : all.running) thread->addTo(sums);
  return sums;
}

void EventCounters::takeFromThread() {
  ThreadEvents& own = thread_events;
  own.sampleResourceUsage();
  for (size_t index = 0; index < kProfileEventCount; ++index) {
    const uint64_t total = own.get(index);
    if (total <= own.taken[index]) continue;
    values_[index].fetch_add(total - own.taken[index], std::memory_order_relaxed);
    own.taken[index] = total;
  }
}

void EventCounters::skipThread() {
  ThreadEvents& own = thread_events;
  own.sampleResourceUsage();
  for (size_t index = 0; index < kProfileEventCount; ++index) own.taken[index] = own.get(index);
}

EventValues EventCounters::values() const {
  EventValues copy;
  for (size_t index = 0; index < kProfileEventCount; ++index) {
    copy[index] = values_[index].load(std::memory_order_relaxed);
  }
  return copy;
}
}  // namespace stoa
