// What an import has to tell its user: what it found, and the rows that it skipped.
#pragma once
#include <string>
#include <unordered_map>
#include <vector>
#include "common/memory/memory_budget.h"
#include "common/types/physical_type.h"
#include "metrics/mutex.h"

namespace stoa {
/// Thread-safe.
class ImportNotes {
 public:
  struct Note {
    std::string text;
    /// The first that it was said of, if any, and how many there were.
    std::string file;
    size_t files = 1;
  };
  struct SkippedRow {
    std::string file;
    UInt64 line;
    std::string reason;
    std::string text;
  };

  /// Without `keeps_rows`, skipped rows are only counted.
  ImportNotes(UInt64 max_skipped, bool keeps_rows) : max_skipped_(max_skipped), keeps_rows_(keeps_rows) {}

  void add(const std::string& file, const std::string& text) STOA_EXCLUDES(mutex_);
  /// False if no more rows may be skipped.
  bool skip(SkippedRow row) STOA_EXCLUDES(mutex_);
  UInt64 maxSkipped() const { return max_skipped_; }

  std::vector<Note> takeNotes() STOA_EXCLUDES(mutex_);
  /// By file and line.
  std::vector<SkippedRow> takeSkippedRows() STOA_EXCLUDES(mutex_);

 private:
  struct Known {
    size_t position;
    std::string last_file;
  };

  const UInt64 max_skipped_;
  const bool keeps_rows_;
  Mutex mutex_;
  std::vector<Note> notes_ STOA_GUARDED_BY(mutex_);
  std::unordered_map<std::string, Known> known_ STOA_GUARDED_BY(mutex_);
  std::vector<SkippedRow> rows_ STOA_GUARDED_BY(mutex_);
  UInt64 skipped_ STOA_GUARDED_BY(mutex_) = 0;
  MemoryCharge memory_ STOA_GUARDED_BY(mutex_);
};
}  // namespace stoa
