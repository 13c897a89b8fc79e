// What all the tasks of one query share.
#pragma once
#include <atomic>
#include <chrono>
#include <functional>
#include <memory>
#include <optional>
#include "common/error.h"
#include "common/memory/memory_budget.h"
#include "metrics/mutex.h"

namespace stoa {
class EventCounters;
struct SampleLabel;

/// Asks for blocked work to be tried again. Cheap, callable from any thread, and harmless when late or repeated.
using Waker = std::function<void()>;

/// A query's memory budget, profile events, cancellation and share of the workers. Thread-safe.
class TaskGroup {
 public:
  explicit TaskGroup(std::shared_ptr<MemoryBudget> memory);
  ~TaskGroup();

  const std::shared_ptr<MemoryBudget>& memory() const { return memory_; }
  EventCounters& events() const { return *events_; }
  /// Has the profiler sample the threads that work for the group. At first it is off.
  SampleLabel& sampleLabel() const { return *sample_label_; }

  /// Makes the group's work fail with `reason` at its next check. The first reason wins.
  void cancel(Error reason) STOA_EXCLUDES(mutex_);
  bool isCancelled() const { return cancelled_.load(std::memory_order_relaxed); }
  void throwIfCancelled() const STOA_EXCLUDES(mutex_);
  /// `wake` is called on cancellation, so that blocked work notices it. Replaces the previous one.
  void onCancel(Waker wake) STOA_EXCLUDES(mutex_);

  /// How long the group's tasks have held a thread.
  std::chrono::nanoseconds busyTime() const { return std::chrono::nanoseconds(busy_ns_.load()); }

  /// The group that this thread is working for, or null.
  static TaskGroup* current();

 private:
  friend class TaskScope;
  const std::shared_ptr<MemoryBudget> memory_;
  const std::unique_ptr<EventCounters> events_;
  const std::unique_ptr<SampleLabel> sample_label_;
  std::atomic<bool> cancelled_ = false;
  std::atomic<int64_t> busy_ns_ = 0;
  mutable Mutex mutex_;
  std::optional<Error> reason_ STOA_GUARDED_BY(mutex_);
  Waker on_cancel_ STOA_GUARDED_BY(mutex_);
};

/// Attributes this thread's memory, events and time to a group for a scope.
class TaskScope {
 public:
  explicit TaskScope(TaskGroup& group);
  ~TaskScope();
  TaskScope(const TaskScope&) = delete;
  TaskScope& operator=(const TaskScope&) = delete;

  /// Credits the current group with what this thread has counted for it so far, so that its totals can be read.
  static void flush();

 private:
  TaskGroup* outer_;
  MemoryScope memory_;
};

/// For loops that can run for more than a few milliseconds: throws if this thread's query was cancelled.
void checkCancelled();
}  // namespace stoa
