// The queries that are running or waiting for their turn.
#pragma once
#include <unordered_map>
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
  /// Throws QUERY_WITH_SAME_ID_IS_ALREADY_RUNNING.
  void add(Process process) STOA_EXCLUDES(mutex_);
  void remove(std::string_view query_id) STOA_EXCLUDES(mutex_);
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
  /// A key is a view of its record's id.
  std::unordered_map<std::string_view, Entry> entries_ STOA_GUARDED_BY(mutex_);
};
}  // namespace stoa
