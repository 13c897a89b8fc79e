// The answer's columns are kind, file, line, message and row. The file of skipped rows has the last four.
#include "server/client/import_report.h"
#include <array>
#include <filesystem>
#include "common/error.h"
#include "common/text/escaping.h"

namespace stoa {
namespace {
/// With no character that a terminal would obey.
std::string readable(std::string_view field) {
  TextBuffer text;
  unescape(field, text);
  std::string plain;
  for (const char byte : text.view()) {
    plain += static_cast<unsigned char>(byte) < ' ' ? fmt::format("\\x{:02X}", static_cast<int>(byte))
                                                    : std::string(1, byte);
  }
  return plain;
}
}  // namespace

ImportReport::ImportReport(std::optional<std::string> bad_rows_path, const std::vector<std::string>& inputs)
    : bad_rows_path_(std::move(bad_rows_path)) {
  if (!bad_rows_path_) return;
  for (const std::string& input : inputs) {
    if (std::error_code ignored; !std::filesystem::equivalent(input, *bad_rows_path_, ignored)) continue;
    throw Error(ErrorCode::BAD_ARGUMENTS, "--skip-bad-rows would overwrite the input {}", quoteString(input));
  }
  bad_rows_.open(*bad_rows_path_);
  bad_rows_ << "file\tline\treason\trow\n";
  requireWritten();
}

void ImportReport::take(std::string_view bytes) {
  std::string_view rest = unfinished_line_.append(bytes);
  for (size_t end = 0; (end = rest.find('\n')) != std::string_view::npos; rest.remove_prefix(end + 1)) {
    takeLine(rest.substr(0, end));
  }
  unfinished_line_ = std::string(rest);
  if (bad_rows_path_) requireWritten();
}

void ImportReport::takeLine(std::string_view line) {
  std::array<std::string_view, 4> fields;
  std::string_view rest = line;
  for (std::string_view& field : fields) {
    field = rest.substr(0, rest.find('\t'));
    rest.remove_prefix(std::min(field.size() + 1, rest.size()));
  }
  const auto [kind, file, number, message] = fields;
  if (kind == "note") {
    notes_ += fmt::format("{}{}{}\n", readable(file), file.empty() ? "" : ": ", readable(message));
    return;
  }
  ++skipped_;
  if (bad_rows_path_) {
    bad_rows_ << line.substr(std::min(kind.size() + 1, line.size())) << '\n';
  } else {
    notes_ += fmt::format("{}: skipped line {}: {}\n", readable(file), number, readable(message));
  }
}

void ImportReport::requireWritten() {
  if (bad_rows_.flush()) return;
  throw Error(ErrorCode::CANNOT_OPEN_FILE, "Cannot write the skipped rows to {}", quoteString(*bad_rows_path_));
}

void ImportReport::print() const {
  fmt::print(stderr, "{}", notes_);
  if (!bad_rows_path_) return;
  fmt::print(stderr, "Skipped {} bad row{}{}\n", skipped_, skipped_ == 1 ? "" : "s",
             skipped_ > 0 ? ": see " + *bad_rows_path_ : "");
}
}  // namespace stoa
