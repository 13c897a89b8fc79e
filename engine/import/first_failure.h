// Makes morsels that run in parallel fail as if they had run in order.
#pragma once
#include <exception>
#include <set>
#include "engine/pipeline/pipeline.h"

namespace stoa {
/// A morsel that fails while an earlier one still runs just ends; whichever of them ends last throws the earliest
/// failure. So an insert reports its first bad row, and no lane waits for another. Thread-safe.
class FirstFailure {
 public:
  /// Morsels must be passed in the order of their rows, and must not outlive this object.
  std::unique_ptr<Morsel> watch(std::unique_ptr<Morsel> morsel) STOA_EXCLUDES(mutex_);
  /// Records a failure that comes after every morsel watched so far. Throws if they have all ended.
  void failAfterAll(std::exception_ptr failure) STOA_EXCLUDES(mutex_);
  /// Once true, a running morsel is sure to throw, so there is no use in making more.
  bool isPending() const STOA_EXCLUDES(mutex_);

 private:
  class WatchedMorsel;
  UInt64 begin() STOA_EXCLUDES(mutex_);
  void end(UInt64 number, std::exception_ptr failure) STOA_EXCLUDES(mutex_);

  mutable Mutex mutex_;
  UInt64 begun_ STOA_GUARDED_BY(mutex_) = 0;
  std::set<UInt64> running_ STOA_GUARDED_BY(mutex_);
  std::exception_ptr failure_ STOA_GUARDED_BY(mutex_);
  UInt64 failed_number_ STOA_GUARDED_BY(mutex_) = UINT64_MAX;
};
}  // namespace stoa
