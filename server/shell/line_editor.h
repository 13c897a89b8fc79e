// Reads lines from the terminal with libedit: editing, a history that is kept in a file, completion and pasting.
#pragma once
#include <cstdio>
#include <functional>
#include <memory>
#include <string>
#include "server/shell/completion.h"

struct editline;
struct history;

namespace stoa {
class LineEditor {
 public:
  using Completer = std::function<Completions(std::string_view line, size_t cursor)>;

  struct Input {
    enum class Kind : unsigned char { Line, Interrupt, End };
    Kind kind;
    /// Without its last line break. What was pasted or recalled may have others.
    std::string line;
  };

  LineEditor(FILE* terminal, Completer completer);
  LineEditor(const LineEditor&) = delete;
  LineEditor& operator=(const LineEditor&) = delete;

  Input read(std::string prompt);
  /// Adds to the history, and to its file: $STOA_HISTORY, or else ~/.stoa_history.
  void remember(std::string text);

 private:
  static LineEditor& of(editline* editor);
  void bindKeys();
  unsigned char completeWord();
  unsigned char takePaste();

  FILE* const terminal_;
  const Completer completer_;
  const std::string history_path_;
  const std::unique_ptr<struct history, void (*)(struct history*)> history_;
  std::unique_ptr<editline, void (*)(editline*)> editor_;
  std::string prompt_;
  bool interrupted_ = false;
};
}  // namespace stoa
