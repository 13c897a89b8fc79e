#include "common/scheduler/worker_pool.h"
#include <pthread.h>
#include <algorithm>
#include "metrics/gauges.h"

namespace stoa {
namespace {
using Clock = std::chrono::steady_clock;

/// The longest that newer tasks may go on passing a task.
constexpr std::chrono::nanoseconds kMaxHandicap = std::chrono::milliseconds(100);
}  // namespace

struct WorkerPool::Task {
  Clock::time_point submitted;
  Clock::time_point due;
  std::shared_ptr<TaskGroup> group;
  std::function<void()> run;

  /// Reversed, so that the top of the heap is due first.
  bool operator<(const Task& other) const { return due > other.due; }
};

WorkerPool::WorkerPool(const std::string& thread_name, size_t threads) {
  for (size_t i = 0; i < threads; ++i) {
    pthread_setname_np(threads_.emplace_back([this] { work(); }).native_handle(), thread_name.c_str());
  }
}

WorkerPool::~WorkerPool() {
  {
    const LockGuard lock(mutex_);
    stopping_ = true;
  }
  wake_.notifyAll();
  for (std::thread& thread : threads_) thread.join();
}

void WorkerPool::submit(std::shared_ptr<TaskGroup> group, std::function<void()> task) {
  const Clock::time_point now = Clock::now();
  // A cancelled query only has to give its memory back.
  const Clock::time_point due = group->isCancelled() ? now : now + std::min(group->busyTime(), kMaxHandicap);
  const LockGuard lock(mutex_);
  countMicroseconds(ProfileEvent::GlobalThreadPoolLockWaitMicroseconds, Clock::now() - now);
  heap_.push_back({now, due, std::move(group), std::move(task)});
  std::push_heap(heap_.begin(), heap_.end());
  queued_ = heap_.size();
  wake_.notifyOne();  // Under the lock: once the task has run, the pool may be gone.
}

bool WorkerPool::take(Task& task) {
  const LockGuard lock(mutex_);
  while (heap_.empty() && !stopping_) wake_.wait(mutex_);
  if (heap_.empty()) return false;
  std::pop_heap(heap_.begin(), heap_.end());
  task = std::move(heap_.back());
  heap_.pop_back();
  queued_ = heap_.size();
  return true;
}

void WorkerPool::work() {
  const GaugeIncrement thread(Gauge::GlobalThread);
  for (Task task; take(task); task = {}) {
    const GaugeIncrement active(Gauge::GlobalThreadActive);
    const TaskScope scope(*task.group);
    countEvent(ProfileEvent::GlobalThreadPoolJobs);
    countMicroseconds(ProfileEvent::GlobalThreadPoolJobWaitTimeMicroseconds, Clock::now() - task.submitted);
    task.run();
  }
}
}  // namespace stoa
