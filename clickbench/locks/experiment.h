// What the lock experiments share: running an action on many threads, and printing what was measured.
#pragma once
#include <chrono>
#include <functional>
#include <string_view>
#include "metrics/mutex.h"
#include "metrics/profile_events.h"

namespace stoa {
void runContextExperiment();
void runPartsExperiment();
void runMutexExperiment();

struct Trial {
  size_t threads = 1;
  /// Each thread repeats this. It is given a number that differs from call to call.
  std::function<void(size_t)> action;
  /// One more thread repeats this, if it is set, and sleeps for `write_pause` each time.
  std::function<void()> write;
  std::chrono::microseconds write_pause{};
};

struct Measurement {
  double actions_per_second = 0;
  /// Of the time of the threads that run the action, the share spent waiting for counted locks.
  double waiting_percent = 0;
  double slowest_write_ms = 0;
};

/// Runs the trial for a fraction of a second.
Measurement measure(const Trial& trial);

/// Prints one point of a plot as a line of JSON.
void report(std::string_view experiment, std::string_view variant, size_t x, const Measurement& measurement);

/// Stands for a query's own work, at about a nanosecond a step.
void work(size_t steps);

/// Keeps the compiler from dropping the computation of `value`.
template <class T>
void keep(const T& value) {
  asm volatile("" : : "r"(&value) : "memory");
}

/// The slow variants' lock: a std::mutex, with its waits counted as SharedMutex counts its own.
class STOA_CAPABILITY("mutex") CountedMutex {
 public:
  explicit CountedMutex(ProfileEvent wait_time) : wait_time_(wait_time) {}

  void lock() STOA_ACQUIRE() {
    if (mutex_.try_lock()) return;
    const EventTimer timer(wait_time_);
    mutex_.lock();
  }
  void unlock() STOA_RELEASE() { mutex_.unlock(); }

 private:
  std::mutex mutex_;
  ProfileEvent wait_time_;
};
}  // namespace stoa
