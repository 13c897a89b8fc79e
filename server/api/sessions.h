// The sessions that HTTP clients name with session_id.
#pragma once
#include <chrono>
#include <memory>
#include <string>
#include <unordered_map>
#include "metrics/mutex.h"

namespace stoa {
class Context;
class MemoryBudget;

/// Thread-safe. Each user has ids of its own. Several queries may use one session at once.
class Sessions {
 public:
  struct Use {
    std::string id;
    double timeout_seconds = 0;
    bool must_exist = false;
    bool is_last = false;
  };

  /// The context of a session of `fresh`'s user; a new one starts as a copy of `fresh`. It does not expire while a
  /// pointer from here is held, and its timeout runs from then on. So that no tenant can take all of
  /// `max_sessions`, a user that is no administrator gets a tenth, and a sixteenth of the memory for their settings.
  std::shared_ptr<Context> open(const Use& use, const Context& fresh, size_t max_sessions) STOA_EXCLUDES(mutex_);
  /// Frees those that have expired.
  void sweep() STOA_EXCLUDES(mutex_);

 private:
  struct Session;
  class Lease;
  struct OfUser {
    std::unordered_map<std::string, std::shared_ptr<Session>> by_id;
    std::shared_ptr<MemoryBudget> memory;
  };

  Mutex mutex_;
  std::unordered_map<std::string, OfUser> by_user_ STOA_GUARDED_BY(mutex_);
  size_t count_ STOA_GUARDED_BY(mutex_) = 0;
};
}  // namespace stoa
