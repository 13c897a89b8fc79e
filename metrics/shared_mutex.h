// The read-write mutex, which counts its acquisitions and the time spent waiting for it.
#pragma once
#include <atomic>
#include <cstdint>
#include "metrics/mutex.h"

namespace stoa {
/// Which events and gauge a mutex counts under.
enum class LockKind : uint8_t { Uncounted, Context, Parts };

/// Once a writer asks for it, new readers wait, so readers never starve a writer; hence it is not recursive, even
/// for readers. An uncontended acquisition is one atomic operation and reads no clock.
class STOA_CAPABILITY("mutex") SharedMutex {
 public:
  explicit SharedMutex(LockKind kind = LockKind::Uncounted) : kind_(kind) {}

  void lock() STOA_ACQUIRE();
  void unlock() STOA_RELEASE();
  void lockShared() STOA_ACQUIRE_SHARED();
  void unlockShared() STOA_RELEASE_SHARED();

 private:
  void addWhenNoWriter(uint32_t amount);
  void sleepWhile(uint32_t seen);
  void wakeAll();

  std::atomic<uint32_t> state_ = 0;
  const LockKind kind_;
};

/// Holds a SharedMutex as a reader for a scope. Writers use LockGuard.
class STOA_SCOPED_CAPABILITY SharedLockGuard {
 public:
  explicit SharedLockGuard(SharedMutex& mutex) STOA_ACQUIRE_SHARED(mutex) : mutex_(mutex) { mutex_.lockShared(); }
  ~SharedLockGuard() STOA_RELEASE() { mutex_.unlockShared(); }
  SharedLockGuard(const SharedLockGuard&) = delete;
  SharedLockGuard& operator=(const SharedLockGuard&) = delete;

 private:
  SharedMutex& mutex_;
};
}  // namespace stoa
