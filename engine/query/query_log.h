// The bounded memory of queries that have ended, behind system.query_log.
#pragma once
#include <deque>
#include <memory>
#include <optional>
#include "common/error.h"
#include "engine/query/query_record.h"
#include "metrics/mutex.h"
#include "metrics/profile_events.h"

namespace stoa {
struct QueryLogEntry {
  std::shared_ptr<const QueryRecord> record;
  std::chrono::microseconds duration{};
  /// False if it failed before its pipelines began.
  bool began = false;
  std::optional<Error> error;
  UInt64 result_rows = 0;
  UInt64 peak_memory_bytes = 0;
  EventValues events{};
};

/// Thread-safe. When it is full, the oldest ordinary query goes. Slow and failed ones go only while they take more
/// than half of the room, so that no flood of fast queries can push them out.
class QueryLog {
 public:
  struct Limits {
    size_t max_rows = 0;
    size_t max_bytes = 0;
    UInt64 slow_query_ms = 0;
  };
  using EntryPtr = std::shared_ptr<const QueryLogEntry>;

  void setLimits(Limits limits) STOA_EXCLUDES(mutex_);
  void add(QueryLogEntry entry) STOA_EXCLUDES(mutex_);
  /// In the order in which the queries ended.
  std::vector<EntryPtr> snapshot() const STOA_EXCLUDES(mutex_);

 private:
  struct Shelf {
    std::deque<EntryPtr> entries;
    size_t bytes = 0;
  };
  /// Returns what it removes, to be freed once the lock is.
  std::vector<EntryPtr> trim() STOA_REQUIRES(mutex_);

  mutable Mutex mutex_;
  Limits limits_ STOA_GUARDED_BY(mutex_);
  Shelf ordinary_ STOA_GUARDED_BY(mutex_);
  Shelf notable_ STOA_GUARDED_BY(mutex_);
};
}  // namespace stoa
