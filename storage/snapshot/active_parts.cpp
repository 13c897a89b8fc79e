// Publishes new versions of a table's list of parts.
#include "storage/snapshot/active_parts.h"
#include "metrics/gauges.h"

namespace stoa {
ActiveParts::~ActiveParts() { addToGauge(Gauge::PartsActive, -static_cast<Int64>(current_.size())); }

PartsSnapshot ActiveParts::snapshot() const {
  const SharedLockGuard lock(mutex_);
  return current_;
}

void ActiveParts::change(std::vector<PartPtr> removed, std::vector<PartPtr> added) {
  PartsSnapshot version;  // Declared first: it ends up as the old version, and freeing that may delete files.
  const LockGuard changing(change_mutex_);
  const Int64 growth = std::ssize(added) - std::ssize(removed);
  version = snapshot().changed(std::move(removed), std::move(added));
  addToGauge(Gauge::PartsActive, growth);
  const LockGuard lock(mutex_);
  std::swap(current_, version);
}
}  // namespace stoa
