#include "common/scheduler/worker_pool.h"
#include <pthread.h>
#include <algorithm>
#include <system_error>
#include <utility>
#include "metrics/gauges.h"

namespace stoa {
namespace {
using Clock = std::chrono::steady_clock;

/// The longest that newer tasks may go on passing a task.
constexpr std::chrono::nanoseconds kMaxHandicap = std::chrono::milliseconds(100);

/// The pool that this thread serves at present.
thread_local WorkerPool* served_pool = nullptr;

/// The deepest query must fit, whatever `ulimit -s` says: without a limit, glibc gives a thread only 2 MiB.
void raiseDefaultStackSize() {
  constexpr size_t kStackBytes = (__has_feature(address_sanitizer) ? 64 : 8) << 20;
  pthread_attr_t attributes;
  if (pthread_getattr_default_np(&attributes) != 0) return;
  size_t bytes = 0;
  pthread_attr_getstacksize(&attributes, &bytes);
  pthread_attr_setstacksize(&attributes, std::max(bytes, kStackBytes));
  pthread_setattr_default_np(&attributes);
  pthread_attr_destroy(&attributes);
}
}  // namespace

struct WorkerPool::Task {
  Clock::time_point submitted;
  Clock::time_point due;
  std::shared_ptr<TaskGroup> group;
  std::function<void()> run;

  /// Reversed, so that the top of the heap is due first.
  bool operator<(const Task& other) const { return due > other.due; }
};

WorkerPool::StandIn::StandIn() : pool_(std::exchange(served_pool, nullptr)) {
  if (!pool_) return;
  const LockGuard lock(pool_->mutex_);
  if (--pool_->serving_ >= pool_->size_ || pool_->stopping_) return;
  try {
    pool_->addThread();
  } catch (const std::system_error&) {  // NOLINT(bugprone-empty-catch): other tasks then wait for this thread.
  }
}

WorkerPool::StandIn::~StandIn() {
  if (!pool_) return;
  served_pool = pool_;
  const LockGuard lock(pool_->mutex_);
  ++pool_->serving_;
}

WorkerPool::WorkerPool(std::string thread_name, size_t threads) : thread_name_(std::move(thread_name)), size_(threads) {
  raiseDefaultStackSize();
  const LockGuard lock(mutex_);
  while (serving_ < size_) addThread();
}

WorkerPool::~WorkerPool() {
  std::vector<std::thread> threads;
  {
    const LockGuard lock(mutex_);
    stopping_ = true;
    threads.swap(threads_);
    if (retired_.joinable()) threads.push_back(std::move(retired_));
  }
  wake_.notifyAll();
  for (std::thread& thread : threads) thread.join();
}

void WorkerPool::addThread() {
  pthread_setname_np(threads_.emplace_back([this] { work(); }).native_handle(), thread_name_.c_str());
  ++serving_;
}

bool WorkerPool::retire() {
  if (serving_ <= size_) return false;
  std::thread previous;
  {
    const LockGuard lock(mutex_);
    if (serving_ <= size_ || stopping_) return false;
    --serving_;
    const auto self = std::ranges::find(threads_, std::this_thread::get_id(), &std::thread::get_id);
    previous = std::exchange(retired_, std::move(*self));
    threads_.erase(self);
  }
  if (previous.joinable()) previous.join();
  return true;
}

void WorkerPool::submit(std::shared_ptr<TaskGroup> group, std::function<void()> task) {
  const Clock::time_point now = Clock::now();
  // A cancelled query only has to give its memory back.
  const Clock::time_point due = group->isCancelled() ? now : now + std::min(group->busyTime(), kMaxHandicap);
  // Once the task has run, the pool may be gone, unless this is one of its threads. Only those can spare the one that
  // they wake from waiting for the lock.
  const bool is_own_thread = served_pool == this;
  {
    const LockGuard lock(mutex_);
    countMicroseconds(ProfileEvent::GlobalThreadPoolLockWaitMicroseconds, Clock::now() - now);
    heap_.push_back({now, due, std::move(group), std::move(task)});
    std::push_heap(heap_.begin(), heap_.end());
    queued_ = heap_.size();
    if (!is_own_thread) wake_.notifyOne();
  }
  if (is_own_thread) wake_.notifyOne();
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
  served_pool = this;
  for (Task task; !retire() && take(task); task = {}) {
    const GaugeIncrement active(Gauge::GlobalThreadActive);
    const TaskScope scope(*task.group);
    countEvent(ProfileEvent::GlobalThreadPoolJobs);
    countMicroseconds(ProfileEvent::GlobalThreadPoolJobWaitTimeMicroseconds, Clock::now() - task.submitted);
    task.run();
  }
}
}  // namespace stoa
