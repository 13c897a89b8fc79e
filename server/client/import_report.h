// Shows the user of `stoa import` what the engine has found, and saves the rows that it has skipped.
#pragma once
#include <fstream>
#include <optional>
#include <string>
#include <vector>

namespace stoa {
class ImportReport {
 public:
  /// Creates the file for skipped rows at once, unless it is one of the `inputs`. Without one they go to standard
  /// error.
  ImportReport(std::optional<std::string> bad_rows_path, const std::vector<std::string>& inputs);

  /// The next bytes of the answer that import_report gives, in TabSeparated.
  void take(std::string_view bytes);
  void print() const;

 private:
  void takeLine(std::string_view line);
  void requireWritten();

  const std::optional<std::string> bad_rows_path_;
  std::ofstream bad_rows_;
  size_t skipped_ = 0;
  std::string unfinished_line_;
  std::string notes_;
};
}  // namespace stoa
