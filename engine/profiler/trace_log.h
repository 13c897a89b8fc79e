// The latest samples of the profiler, behind system.trace_log.
#pragma once
#include <deque>
#include <memory>
#include <thread>
#include "metrics/mutex.h"
#include "metrics/stack_sampler.h"

namespace stoa {
/// Thread-safe. A thread of its own collects the samples, and sleeps while there are none.
class TraceLog {
 public:
  using SamplePtr = std::shared_ptr<const StackSample>;

  TraceLog();
  ~TraceLog();

  void setCapacity(size_t max_samples) { max_samples_ = max_samples; }
  /// Of all that have been taken so far, the oldest first.
  std::vector<SamplePtr> snapshot() STOA_EXCLUDES(mutex_);

 private:
  void collectUntilStopped() STOA_EXCLUDES(mutex_);
  void collect() STOA_REQUIRES(mutex_);

  std::atomic<size_t> max_samples_ = 0;
  Mutex mutex_;
  std::deque<SamplePtr> samples_ STOA_GUARDED_BY(mutex_);
  int stop_descriptor_;
  std::thread collector_;
};
}  // namespace stoa
