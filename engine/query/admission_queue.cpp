#include "engine/query/admission_queue.h"
#include <vector>
#include "metrics/gauges.h"

namespace stoa {
void AdmissionQueue::setLimits(Limits limits) {
  {
    const LockGuard lock(mutex_);
    limits_ = limits;
  }
  admitWaiting(0);
}

std::optional<AdmissionQueue::Ticket> AdmissionQueue::enter(Waker admitted) {
  const LockGuard lock(mutex_);
  if (waiting_.empty() && hasFreeSlot()) {
    ++running_;
    return std::nullopt;
  }
  if (limits_.max_waiting != 0 && waiting_.size() >= limits_.max_waiting) {
    throw Error(ErrorCode::TOO_MANY_SIMULTANEOUS_QUERIES,
                "Too many simultaneous queries: {} are running (max_concurrent_queries) and {} are waiting "
                "(max_waiting_queries). Try again later",
                running_, waiting_.size());
  }
  waiting_.emplace_hint(waiting_.end(), next_ticket_, std::move(admitted));
  addToGauge(Gauge::ConcurrentQueryScheduled, 1);
  return next_ticket_++;
}

bool AdmissionQueue::withdraw(Ticket ticket) {
  const LockGuard lock(mutex_);
  if (waiting_.erase(ticket) == 0) return false;
  addToGauge(Gauge::ConcurrentQueryScheduled, -1);
  return true;
}

void AdmissionQueue::leave() { admitWaiting(1); }

void AdmissionQueue::admitWaiting(size_t freed_slots) {
  std::vector<Waker> admitted;
  {
    const LockGuard lock(mutex_);
    for (running_ -= freed_slots; !waiting_.empty() && hasFreeSlot(); ++running_) {
      admitted.push_back(std::move(waiting_.extract(waiting_.begin()).mapped()));
      addToGauge(Gauge::ConcurrentQueryScheduled, -1);
    }
  }
  for (const Waker& wake : admitted) wake();
}
}  // namespace stoa
