// The store's own thread, for the deletions and checkpoints that no query should wait for.
#pragma once
#include <deque>
#include <functional>
#include <string>
#include <thread>
#include "metrics/mutex.h"

namespace stoa {
/// Told of damage, of repairs and of failures that no query sees. Called from any thread.
using Warn = std::function<void(const std::string&)>;

/// Runs jobs one at a time, in order. One that throws is reported and not repeated. Thread-safe.
class BackgroundQueue {
 public:
  explicit BackgroundQueue(Warn warn) : warn_(std::move(warn)) {}

  void post(std::function<void()> job) STOA_EXCLUDES(mutex_);
  /// Until this is called, jobs run only in drain(). Call stop() before destruction.
  void start();
  /// Finishes the queued jobs and ends the thread.
  void stop() STOA_EXCLUDES(mutex_);
  /// Runs jobs on this thread until there are none.
  void drain() STOA_EXCLUDES(mutex_);

 private:
  std::function<void()> take() STOA_EXCLUDES(mutex_);
  bool waitForJobs() STOA_EXCLUDES(mutex_);

  const Warn warn_;
  Mutex mutex_;
  Condition wake_;
  std::deque<std::function<void()>> jobs_ STOA_GUARDED_BY(mutex_);
  bool stopping_ STOA_GUARDED_BY(mutex_) = false;
  std::thread thread_;
};
}  // namespace stoa
