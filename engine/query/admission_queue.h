// Lets a limited number of queries run, and has the others wait their turn.
#pragma once
#include <map>
#include "common/scheduler/task_group.h"

namespace stoa {
/// First come, first served. Thread-safe; a waiting query holds no thread.
class AdmissionQueue {
 public:
  /// 0 is any number.
  struct Limits {
    size_t max_running = 0;
    size_t max_waiting = 0;
  };
  /// A place in the queue.
  using Ticket = uint64_t;

  void setLimits(Limits limits) STOA_EXCLUDES(mutex_);

  /// Takes a slot and returns nothing, or else queues: `admitted` is then called when a slot has been taken for the
  /// caller. Throws TOO_MANY_SIMULTANEOUS_QUERIES if the queue is full.
  std::optional<Ticket> enter(Waker admitted) STOA_EXCLUDES(mutex_);
  /// Leaves the queue. False if it is too late for that.
  bool withdraw(Ticket ticket) STOA_EXCLUDES(mutex_);
  /// Gives a slot back.
  void leave() STOA_EXCLUDES(mutex_);

 private:
  bool hasFreeSlot() const STOA_REQUIRES(mutex_) { return limits_.max_running == 0 || running_ < limits_.max_running; }
  void admitWaiting(size_t freed_slots) STOA_EXCLUDES(mutex_);

  Mutex mutex_;
  Limits limits_ STOA_GUARDED_BY(mutex_);
  size_t running_ STOA_GUARDED_BY(mutex_) = 0;
  Ticket next_ticket_ STOA_GUARDED_BY(mutex_) = 0;
  std::map<Ticket, Waker> waiting_ STOA_GUARDED_BY(mutex_);
};
}  // namespace stoa
