// A fixed set of threads, shared fairly by all queries.
#pragma once
#include <string>
#include <thread>
#include <vector>
#include "common/scheduler/task_group.h"

namespace stoa {
/// A task is due when it is submitted, plus the time its group has already had (up to a cap), and the earliest due
/// runs first. So short queries pass long ones, equal ones take turns, and none starves. Thread-safe.
class WorkerPool {
 public:
  /// For a scope in which a task holds its thread for long: another thread serves the pool meanwhile, so that no
  /// number of such tasks stalls the others. Does nothing on a thread that belongs to no pool.
  class StandIn {
   public:
    StandIn();
    ~StandIn();
    StandIn(const StandIn&) = delete;
    StandIn& operator=(const StandIn&) = delete;

   private:
    WorkerPool* pool_;
  };

  WorkerPool(std::string thread_name, size_t threads);
  /// Runs the tasks still queued, then joins the threads.
  ~WorkerPool();

  /// Runs `task` in a TaskScope of `group`. It must not throw.
  void submit(std::shared_ptr<TaskGroup> group, std::function<void()> task) STOA_EXCLUDES(mutex_);
  size_t size() const { return size_; }
  /// A task that could go on should resubmit itself now and then while this is not zero.
  size_t queuedTasks() const { return queued_.load(std::memory_order_relaxed); }

 private:
  struct Task;
  void work() STOA_EXCLUDES(mutex_);
  bool take(Task& task) STOA_EXCLUDES(mutex_);
  void addThread() STOA_REQUIRES(mutex_);
  /// Whether the calling thread must end, because stand-ins have left the pool with too many.
  bool retire() STOA_EXCLUDES(mutex_);

  const std::string thread_name_;
  const size_t size_;
  Mutex mutex_;
  Condition wake_;
  std::vector<Task> heap_ STOA_GUARDED_BY(mutex_);
  bool stopping_ STOA_GUARDED_BY(mutex_) = false;
  std::atomic<size_t> queued_ = 0;
  std::vector<std::thread> threads_ STOA_GUARDED_BY(mutex_);
  /// The threads that are not in the scope of a StandIn. Changed only under the lock.
  std::atomic<size_t> serving_ = 0;
  /// The last thread to retire. The next one joins it.
  std::thread retired_ STOA_GUARDED_BY(mutex_);
};
}  // namespace stoa
