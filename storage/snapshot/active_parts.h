// The current version of a table's list of parts.
#pragma once
#include "metrics/shared_mutex.h"
#include "storage/snapshot/parts_snapshot.h"

namespace stoa {
/// The parts that a query may read. Thread-safe.
class ActiveParts {
 public:
  ~ActiveParts();

  /// Holds the parts lock, shared, just long enough to copy one pointer.
  PartsSnapshot snapshot() const STOA_EXCLUDES(mutex_);
  /// Removes and adds parts in one step, so that no reader sees a row twice or half of an insert. Changes nothing if
  /// it throws. The new version is built, and the old one freed, without holding the parts lock.
  void change(std::vector<PartPtr> removed, std::vector<PartPtr> added) STOA_EXCLUDES(change_mutex_, mutex_);

 private:
  friend struct PartsLockForTests;
  Mutex change_mutex_;
  mutable SharedMutex mutex_{LockKind::Parts};
  PartsSnapshot current_ STOA_GUARDED_BY(mutex_);
};
}  // namespace stoa
