// Thirty days of the server's events and gauges, behind system.metric_log. The older the history, the thinner.
#pragma once
#include <memory>
#include <string>
#include <vector>
#include "common/types/physical_type.h"
#include "metrics/mutex.h"
#include "metrics/profile_events.h"

namespace stoa {
class File;
class FileSystem;

/// Thread-safe. Rows are appended to a file and not synced, and what cannot be read of it is left out: history is
/// worth neither a wait for the disk nor a failure.
class MetricLog {
 public:
  struct Row {
    UInt32 time = 0;
    /// One for each of columnNames(): what each event has counted since the row before, then each gauge's last value.
    std::vector<Int64> values;
  };
  static const std::vector<std::string>& columnNames();

  /// Reads the file when it is first needed.
  MetricLog(FileSystem& files, std::string path);
  ~MetricLog();

  /// Adds a row of the events and gauges as they are. If the file cannot be written, throws and keeps the row.
  void collect(UInt32 now) STOA_EXCLUDES(mutex_);
  /// The oldest first.
  std::vector<Row> rows() STOA_EXCLUDES(mutex_);

 private:
  void load() STOA_REQUIRES(mutex_);
  void rewrite() STOA_REQUIRES(mutex_);

  FileSystem& files_;
  const std::string path_;
  Mutex mutex_;
  bool loaded_ STOA_GUARDED_BY(mutex_) = false;
  std::vector<Row> rows_ STOA_GUARDED_BY(mutex_);
  EventValues counted_ STOA_GUARDED_BY(mutex_){};
  UInt32 thinned_at_ STOA_GUARDED_BY(mutex_) = 0;
  /// Null while the file lacks rows, which it gets when it is next rewritten.
  std::unique_ptr<File> file_ STOA_GUARDED_BY(mutex_);
};
}  // namespace stoa
