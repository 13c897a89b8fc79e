// Clang's thread-safety annotations, and the plain mutex that carries them.
#pragma once
#include <condition_variable>
#include <mutex>

#define STOA_CAPABILITY(name) __attribute__((capability(name)))
#define STOA_SCOPED_CAPABILITY __attribute__((scoped_lockable))
#define STOA_GUARDED_BY(mutex) __attribute__((guarded_by(mutex)))
#define STOA_REQUIRES(...) __attribute__((requires_capability(__VA_ARGS__)))
#define STOA_REQUIRES_SHARED(...) __attribute__((requires_shared_capability(__VA_ARGS__)))
#define STOA_EXCLUDES(...) __attribute__((locks_excluded(__VA_ARGS__)))
#define STOA_ACQUIRE(...) __attribute__((acquire_capability(__VA_ARGS__)))
#define STOA_ACQUIRE_SHARED(...) __attribute__((acquire_shared_capability(__VA_ARGS__)))
#define STOA_RELEASE(...) __attribute__((release_capability(__VA_ARGS__)))
#define STOA_RELEASE_SHARED(...) __attribute__((release_shared_capability(__VA_ARGS__)))

namespace stoa {
class STOA_CAPABILITY("mutex") Mutex {
 public:
  void lock() STOA_ACQUIRE() { mutex_.lock(); }
  void unlock() STOA_RELEASE() { mutex_.unlock(); }

 private:
  friend class Condition;
  std::mutex mutex_;
};

/// Holds a Mutex, or a SharedMutex exclusively, for a scope.
template <class Lockable>
class STOA_SCOPED_CAPABILITY LockGuard {
 public:
  explicit LockGuard(Lockable& mutex) STOA_ACQUIRE(mutex) : mutex_(mutex) { mutex_.lock(); }
  ~LockGuard() STOA_RELEASE() { mutex_.unlock(); }
  LockGuard(const LockGuard&) = delete;
  LockGuard& operator=(const LockGuard&) = delete;

 private:
  Lockable& mutex_;
};

/// A condition variable for Mutex. Waits may end spuriously, so callers loop.
class Condition {
 public:
  void wait(Mutex& mutex) STOA_REQUIRES(mutex) {
    std::unique_lock lock(mutex.mutex_, std::adopt_lock);
    condition_.wait(lock);
    lock.release();
  }
  void waitUntil(Mutex& mutex, std::chrono::steady_clock::time_point deadline) STOA_REQUIRES(mutex) {
    std::unique_lock lock(mutex.mutex_, std::adopt_lock);
    condition_.wait_until(lock, deadline);
    lock.release();
  }
  void notifyOne() { condition_.notify_one(); }
  void notifyAll() { condition_.notify_all(); }

 private:
  std::condition_variable condition_;
};
}  // namespace stoa
