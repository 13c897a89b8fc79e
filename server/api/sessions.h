// The sessions that HTTP clients name with session_id.
#pragma once
#include <chrono>
#include <memory>
#include <string>
#include <unordered_map>
#include "metrics/mutex.h"

namespace stoa {
class Context;
class ContextSharedPart;

/// Thread-safe. Several queries may use one session at once.
class Sessions {
 public:
  struct Use {
    std::string id;
    double timeout_seconds = 0;
    bool must_exist = false;
    bool is_last = false;
  };

  explicit Sessions(ContextSharedPart& shared) : shared_(shared) {}

  /// The session's context. It does not expire while a pointer from here is held, and its timeout runs from then on.
  std::shared_ptr<Context> open(const Use& use, size_t max_sessions) STOA_EXCLUDES(mutex_);
  /// Frees those that have expired.
  void sweep() STOA_EXCLUDES(mutex_);

 private:
  struct Session;
  class Lease;

  ContextSharedPart& shared_;
  Mutex mutex_;
  std::unordered_map<std::string, std::shared_ptr<Session>> sessions_ STOA_GUARDED_BY(mutex_);
};
}  // namespace stoa
