// The shell's terminal: results, the shell's own messages, and a line of progress that gives way to both.
#pragma once
#include <cstdio>
#include <string_view>
#include "metrics/mutex.h"

namespace stoa {
/// To standard output, at once. Throws if that fails.
void writeOutput(std::string_view bytes);

/// Thread-safe.
class Screen {
 public:
  Screen();

  /// Where all but results go: standard output, or standard error if results are redirected.
  FILE* terminal() const { return terminal_; }
  void writeResult(std::string_view bytes) STOA_EXCLUDES(mutex_);
  /// On a line of its own. Control characters are made visible, as a message may quote data.
  void say(std::string_view message) STOA_EXCLUDES(mutex_);
  /// Does nothing in the middle of a result's line.
  void showProgress(std::string_view line) STOA_EXCLUDES(mutex_);

 private:
  void clearProgress() STOA_REQUIRES(mutex_);
  void put(std::string_view text) STOA_REQUIRES(mutex_);

  FILE* const terminal_;
  Mutex mutex_;
  bool shows_progress_ STOA_GUARDED_BY(mutex_) = false;
  bool is_inside_line_ STOA_GUARDED_BY(mutex_) = false;
};

/// In characters.
size_t widthOf(FILE* terminal);
}  // namespace stoa
