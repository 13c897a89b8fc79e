// The Values format: rows in parentheses, whose values are SQL literals or constant expressions.
#include "common/scheduler/task_group.h"
#include "common/text/ascii.h"
#include "common/text/escaping.h"
#include "engine/formats/input/text/byte_finder.h"
#include "engine/formats/input/text/text_formats.h"
#include "engine/formats/input/text/text_reader.h"

namespace stoa {
namespace {
constexpr std::string_view kSpaces = " \t\r\n\f\v";

/// Finds where rows and values end, minding quotes, brackets and comments. Each method stops at the end of the text.
class ValuesScanner {
 public:
  explicit ValuesScanner(std::string_view text)
      : end_(text.end()),
        marks_(text, {',', '(', ')', '[', ']', '{', '}', '\'', '"', '`', '-', '/'}),
        in_quotes_(text, {'\\', '\'', '"', '`'}) {}

  /// Skips spaces and comments.
  const char* skipFiller(const char* at) const {
    while (at != end_) {
      const char* next = isAsciiSpace(*at) ? at + 1 : skipComment(at);
      if (next == at) break;
      at = next;
    }
    return at;
  }

  /// Skips the commas and semicolons between rows too.
  const char* findRow(const char* at) const {
    for (at = skipFiller(at); at != end_ && (*at == ',' || *at == ';');) at = skipFiller(at + 1);
    return at;
  }

  /// The comma or closing bracket after the value that starts at `at`.
  const char* findValueEnd(const char* at) {
    size_t depth = 0;
    for (at = marks_.find(at); at != end_; at = marks_.find(at)) {
      const bool closes = *at == ')' || *at == ']' || *at == '}';
      if (depth == 0 && (closes || *at == ',')) break;
      if (closes) --depth;
      if (*at == '(' || *at == '[' || *at == '{') ++depth;
      at = *at == '\'' || *at == '"' || *at == '`' ? skipQuoted(at) : std::max(skipComment(at), at + 1);
    }
    return at;
  }

 private:
  /// A doubled quote reads as two strings, which end where the one does.
  const char* skipQuoted(const char* opening) {
    const char* at = in_quotes_.find(opening + 1);
    while (at != end_ && *at != *opening) at = in_quotes_.find(std::min(at + (*at == '\\' ? 2 : 1), end_));
    return std::min(at + 1, end_);
  }

  /// `at` itself if no comment starts there.
  const char* skipComment(const char* at) const {
    const std::string_view rest(at, end_);
    if (rest.starts_with("--")) return at + std::min(rest.find('\n'), rest.size());
    if (!rest.starts_with("/*")) return at;
    const size_t closing = rest.find("*/", 2);
    return closing == std::string_view::npos ? end_ : at + closing + 2;
  }

  const char* const end_;
  ByteFinder<12> marks_;
  ByteFinder<4> in_quotes_;
};

bool isIntegerLiteral(std::string_view text) {
  if (text.starts_with('-')) text.remove_prefix(1);
  return !text.empty() && text.find_first_not_of("0123456789") == std::string_view::npos;
}

class ValuesParser {
 public:
  ValuesParser(std::string_view text, const InputTarget& target, RowBuilder& rows)
      : end_(text.end()), scanner_(text), target_(target), rows_(rows) {}

  const char* parse(const char* at) {
    while ((at = scanner_.findRow(at)) != end_ && !rows_.isFull()) at = parseRow(at);
    return at;
  }

 private:
  const char* parseRow(const char* row) {
    if (*row != '(') failSyntax(row, "a row must start with (");
    const char* mark = row;
    for (size_t column = 0; column < target_.columns.size(); ++column) {
      if (*mark == ')') failSyntax(row, fmt::format("only {} of {} values are given", column, target_.columns.size()));
      const char* start = scanner_.skipFiller(mark + 1);
      mark = scanner_.findValueEnd(start);
      if (mark == end_ || (*mark != ',' && *mark != ')')) failSyntax(row, "a quote or a bracket is left open");
      const std::string_view value(start, mark);
      appendValue(column, value.substr(0, value.find_last_not_of(kSpaces) + 1));
    }
    if (*mark == ',') mark = scanner_.skipFiller(mark + 1);
    if (mark == end_ || *mark != ')') {
      failSyntax(row, fmt::format("the row should end after {} values", target_.columns.size()));
    }
    rows_.endRows();
    return mark + 1;
  }

  void appendValue(size_t column, std::string_view text) {
    if (appendLiteral(column, text)) return;
    if (equalsIgnoringCase(text, "NULL")) return rows_.appendNull(column);
    if (equalsIgnoringCase(text, "DEFAULT")) return rows_.omit(column);
    checkCancelled();
    const auto& [name, type] = target_.columns[column];
    try {
      rows_.appendValue(column, target_.evaluate(text, type));
    } catch (const Error& error) {
      throw TextError(text.begin(), {error.code(), "cannot compute {}: {}", quoteExcerpt(text), error.message()}, name);
    }
  }

  /// False for what takes the SQL engine to read.
  bool appendLiteral(size_t column, std::string_view text) {
    if (text.starts_with('\'')) {
      unquoted_.clear();
      if (unquote(text, unquoted_) != text.size()) return false;
      rows_.append(column, unquoted_.view(), text.begin());
      return true;
    }
    const DataType& type = target_.columns[column].type;
    if (!type.isNumber() && !type.isDecimal() && type.id() != TypeId::DateTime64 && !type.isNested()) return false;
    if (type.isTime() && isIntegerLiteral(text))
      return false;  // Always seconds, though its digits may look like a date.
    if (rows_.tryAppend(column, text)) return true;
    if (type.isInteger() && type.id() != TypeId::Bool && isIntegerLiteral(text)) {
      rows_.failValue(column, text, text.begin());
    }
    return false;
  }

  [[noreturn]] void failSyntax(const char* row, std::string_view problem) const {
    throw TextError(row, {ErrorCode::SYNTAX_ERROR, "{} in {}", problem, quoteExcerpt({row, end_})});
  }

  const char* const end_;
  ValuesScanner scanner_;
  const InputTarget& target_;
  RowBuilder& rows_;
  TextBuffer unquoted_;
};

class ValuesSyntax final : public TextSyntax {
 public:
  explicit ValuesSyntax(std::shared_ptr<const InputTarget> target) : target_(std::move(target)) {}

  size_t wholeRowBytes(std::string_view text) const override {
    ValuesScanner scanner(text);
    const char* rows_end = text.begin();
    for (const char* at = nullptr; (at = scanner.findRow(rows_end)) != text.end(); rows_end = at + 1) {
      // The parser reports whatever is not a row. The last byte may be the start of a comment.
      if (*at != '(') return at + 1 == text.end() ? rows_end - text.begin() : text.size();
      do {
        at = scanner.findValueEnd(at + 1);
      } while (at != text.end() && *at == ',');
      if (at == text.end()) break;
    }
    return rows_end - text.begin();
  }

  const char* parse(std::string_view text, RowBuilder& rows) const override {
    return ValuesParser(text, *target_, rows).parse(text.begin());
  }

 private:
  const std::shared_ptr<const InputTarget> target_;
};
}  // namespace

std::unique_ptr<FormatReader> openValues(std::shared_ptr<const InputFile> file, HeaderRows /*header*/) {
  auto syntax = std::make_shared<ValuesSyntax>(file->target);
  return makeTextReader(std::move(file), std::move(syntax));
}
}  // namespace stoa
