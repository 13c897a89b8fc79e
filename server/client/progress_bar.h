// Shows on a terminal how far an import has come.
#pragma once
#include <functional>
#include <optional>
#include <string>
#include <thread>
#include "metrics/mutex.h"

namespace stoa {
struct ImportProgress {
  uint64_t rows = 0;
  /// Of the files as they are stored: how much has been handed to the engine, and how much it has read.
  uint64_t sent_bytes = 0;
  uint64_t read_bytes = 0;
};

/// Redraws one line of standard error from a thread of its own, and clears it on destruction. Does nothing at all
/// unless standard error is a terminal.
class ProgressBar {
 public:
  /// `poll` runs on that thread. If it throws, the line stays as it is.
  ProgressBar(std::optional<uint64_t> total_bytes, std::function<ImportProgress()> poll);
  ~ProgressBar();
  ProgressBar(const ProgressBar&) = delete;
  ProgressBar& operator=(const ProgressBar&) = delete;

 private:
  /// False when it is time to stop.
  bool awaitRedraw() STOA_EXCLUDES(mutex_);
  void run();

  const std::optional<uint64_t> total_bytes_;
  const std::function<ImportProgress()> poll_;
  Mutex mutex_;
  Condition stop_;
  bool stopping_ STOA_GUARDED_BY(mutex_) = false;
  std::thread thread_;
};
}  // namespace stoa
