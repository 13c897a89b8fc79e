#include "engine/query/deadline_timer.h"
#include <pthread.h>

namespace stoa {
DeadlineTimer::DeadlineTimer()
    : thread_([this] {
        pthread_setname_np(pthread_self(), "stoa-deadlines");
        while (const Waker ring = awaitNext()) ring();
      }) {}

DeadlineTimer::~DeadlineTimer() {
  {
    const LockGuard lock(mutex_);
    stopping_ = true;
  }
  changed_.notifyOne();
  thread_.join();
}

DeadlineTimer::Alarm DeadlineTimer::set(Clock::time_point deadline, Waker ring) {
  const LockGuard lock(mutex_);
  const Alarm alarm{deadline, alarms_set_++};
  alarms_.emplace(alarm, std::move(ring));
  if (deadline < asleep_until_) {  // Rarely so, which spares short queries with a time limit the cost of a wake-up.
    asleep_until_ = deadline;
    changed_.notifyOne();
  }
  return alarm;
}

void DeadlineTimer::clear(const Alarm& alarm) {
  const LockGuard lock(mutex_);
  alarms_.erase(alarm);
}

Waker DeadlineTimer::awaitNext() {
  const LockGuard lock(mutex_);
  while (!stopping_) {
    const Clock::time_point now = Clock::now();
    if (asleep_until_ <= now) asleep_until_ = alarms_.empty() ? Clock::time_point::max() : alarms_.begin()->first.first;
    if (asleep_until_ <= now) return std::move(alarms_.extract(alarms_.begin()).mapped());
    if (asleep_until_ == Clock::time_point::max()) {
      changed_.wait(mutex_);
    } else {
      changed_.waitUntil(mutex_, asleep_until_);
    }
  }
  return {};
}
}  // namespace stoa
