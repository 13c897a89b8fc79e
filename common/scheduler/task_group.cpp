#include "common/scheduler/task_group.h"
#include <utility>
#include "metrics/profile_events.h"
#include "metrics/stack_sampler.h"

namespace stoa {
namespace {
using Clock = std::chrono::steady_clock;

thread_local TaskGroup* current_group = nullptr;
thread_local Clock::time_point flushed_at;
}  // namespace

TaskGroup::TaskGroup(std::shared_ptr<MemoryBudget> memory)
    : memory_(std::move(memory)),
      events_(std::make_unique<EventCounters>()),
      sample_label_(std::make_unique<SampleLabel>()) {}

TaskGroup::~TaskGroup() = default;

void TaskGroup::cancel(Error reason) {
  Waker wake;
  {
    const LockGuard lock(mutex_);
    if (reason_) return;
    reason_ = std::move(reason);
    cancelled_ = true;
    wake = on_cancel_;
  }
  if (wake) wake();
}

void TaskGroup::throwIfCancelled() const {
  if (!isCancelled()) return;
  const LockGuard lock(mutex_);
  if (reason_) throw Error(*reason_);
}

void TaskGroup::onCancel(Waker wake) {
  const LockGuard lock(mutex_);
  on_cancel_.swap(wake);
}

TaskGroup* TaskGroup::current() { return current_group; }

TaskScope::TaskScope(TaskGroup& group) : outer_(current_group), memory_(group.memory()) {
  flush();
  current_group = &group;
  sampleThreadFor(&group.sampleLabel());
}

TaskScope::~TaskScope() {
  flush();
  current_group = outer_;
  sampleThreadFor(outer_ ? &outer_->sampleLabel() : nullptr);
}

void TaskScope::flush() {
  const Clock::time_point now = Clock::now();
  const Clock::time_point since = std::exchange(flushed_at, now);
  if (!current_group) return EventCounters::skipThread();
  current_group->busy_ns_ += std::chrono::nanoseconds(now - since).count();
  current_group->events().takeFromThread();
}

void checkCancelled() {
  if (current_group) current_group->throwIfCancelled();
}
}  // namespace stoa
