// Calls functions when their time has come.
#pragma once
#include <map>
#include <thread>
#include "common/scheduler/task_group.h"

namespace stoa {
/// Thread-safe. Its one thread sleeps until the next deadline, so what it calls must be quick.
class DeadlineTimer {
 public:
  using Clock = std::chrono::steady_clock;
  using Alarm = std::pair<Clock::time_point, uint64_t>;

  DeadlineTimer();
  ~DeadlineTimer();

  Alarm set(Clock::time_point deadline, Waker ring) STOA_EXCLUDES(mutex_);
  /// An alarm that is already ringing goes on to do so.
  void clear(const Alarm& alarm) STOA_EXCLUDES(mutex_);

 private:
  /// Empty when the timer stops.
  Waker awaitNext() STOA_EXCLUDES(mutex_);

  Mutex mutex_;
  Condition changed_;
  std::map<Alarm, Waker> alarms_ STOA_GUARDED_BY(mutex_);
  uint64_t alarms_set_ STOA_GUARDED_BY(mutex_) = 0;
  Clock::time_point asleep_until_ STOA_GUARDED_BY(mutex_) = Clock::time_point::max();
  bool stopping_ STOA_GUARDED_BY(mutex_) = false;
  std::thread thread_;
};
}  // namespace stoa
