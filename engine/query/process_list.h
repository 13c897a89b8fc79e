// The queries that are running or waiting for their turn.
#pragma once
#include <map>
#include "common/scheduler/task_group.h"
#include "engine/query/query_record.h"

namespace stoa {
struct Process {
  std::shared_ptr<const QueryRecord> record;
  std::shared_ptr<TaskGroup> group;
};

/// Thread-safe.
class ProcessList {
 public:
  /// Throws QUERY_WITH_SAME_ID_IS_ALREADY_RUNNING if its user has one, and TOO_MANY_SIMULTANEOUS_QUERIES if it has
  /// `max_for_user` already. 0 is any number.
  void add(Process process, UInt64 max_for_user) STOA_EXCLUDES(mutex_);
  void remove(const QueryRecord& record) STOA_EXCLUDES(mutex_);
  /// The oldest first.
  std::vector<Process> snapshot() const STOA_EXCLUDES(mutex_);
  /// Whether `process` has left the list. If not, `wake` is called when it does.
  bool hasEnded(const Process& process, const Waker& wake) STOA_EXCLUDES(mutex_);

 private:
  struct Entry {
    Process process;
    std::vector<Waker> watchers;
  };

  mutable Mutex mutex_;
  /// A key holds views of its record's user and id.
  std::map<std::pair<std::string_view, std::string_view>, Entry> entries_ STOA_GUARDED_BY(mutex_);
};
}  // namespace stoa
