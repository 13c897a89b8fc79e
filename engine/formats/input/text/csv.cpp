// The fields of CSV: RFC 4180, with blanks around a value dropped and a quote inside a bare value kept.
#include "common/memory/arena.h"
#include "engine/formats/input/text/byte_finder.h"
#include "engine/formats/input/text/delimited_syntax.h"

namespace stoa {
namespace {
bool isBlank(char character, char delimiter) {
  return character <= ' ' && (character == ' ' || character == '\t') && character != delimiter;
}

class CsvCursor {
 public:
  CsvCursor(std::string_view text, FieldStyle style, std::string_view null)
      : position_(text.begin()),
        end_(text.end()),
        delimiter_(style.separator),
        quote_(style.quote),
        escape_(escapeOf(style)),
        null_(null),
        stops_(text, {delimiter_, '\n', '\r'}),
        quotes_(text, {quote_, escape_}) {}

  static size_t wholeRowBytes(std::string_view text, FieldStyle style) {
    ByteFinder<3> finder(text, {style.quote, escapeOf(style), '\n'});
    const char* rows_end = text.begin();
    const char* after_closing_quote = nullptr;
    bool quoted = false;
    for (const char* at = finder.find(text.begin()); at != text.end(); at = finder.find(at + 1)) {
      if (*at == '\n') {
        if (!quoted) rows_end = at + 1;
      } else if (*at != style.quote) {
        if (quoted && at + 1 != text.end()) ++at;
      } else if (quoted) {
        quoted = false;
        after_closing_quote = at + 1;
      } else {
        quoted = at == after_closing_quote || startsField({rows_end, at}, style.separator);
      }
    }
    return rows_end - text.begin();
  }

  const char* position() const { return position_; }
  void skipTo(const char* position) { position_ = position; }

  [[gnu::always_inline]] void read(Field& field) {
    skipBlanks();
    field.position = position_;
    position_ != end_ && *position_ == quote_ ? readQuoted(field) : readBare(field);
    field.ends_row = position_ == end_ || *position_ != delimiter_;
    if (field.ends_row) {
      skipLineBreak(field.text);
    } else {
      ++position_;
    }
  }

 private:
  static char escapeOf(FieldStyle style) { return style.backslashes ? '\\' : style.quote; }

  /// Whether a field starts after this much of a row.
  static bool startsField(std::string_view row, char delimiter) {
    while (!row.empty() && (isBlank(row.back(), delimiter) || row.back() == '\r')) row.remove_suffix(1);
    return row.empty() || row.back() == delimiter;
  }

  void skipBlanks() {
    while (position_ != end_ && isBlank(*position_, delimiter_)) ++position_;
  }

  void readBare(Field& field) {
    const char* start = std::exchange(position_, stops_.find(position_));
    std::string_view text(start, position_);
    while (!text.empty() && isBlank(text.back(), delimiter_)) text.remove_suffix(1);
    field.text = text;
    field.kind = text.empty() ? Field::Kind::Omitted : Field::Kind::Text;
    if (spellsNull(text, null_)) field.kind = Field::Kind::Null;
  }

  void readQuoted(Field& field) {
    const char* opening = position_;
    const char* closing = findQuote(opening + 1, opening);
    std::string_view text(opening + 1, closing);
    if (isEscape(closing)) [[unlikely]] {
      while (isEscape(closing)) closing = findQuote(std::min(closing + 2, end_), opening);
      text = withoutEscapes({opening + 1, closing});
    }
    position_ = closing + 1;
    skipBlanks();
    if (position_ != end_ && *position_ != delimiter_ && *position_ != '\n' && *position_ != '\r') {
      fail(opening, "text follows the closing quote of {}. Is a quote missing, or not doubled?", text);
    }
    field.text = text;
    field.kind = Field::Kind::Text;
  }

  std::string_view withoutEscapes(std::string_view text) {
    char* start = unescaped_.allocate(text.size());
    char* next = start;
    for (size_t index = 0; index < text.size(); ++index) {
      const bool escapes = text[index] == quote_ ||
                           (text[index] == escape_ && (text[index + 1] == quote_ || text[index + 1] == escape_));
      *next++ = text[escapes ? ++index : index];
    }
    return {start, next};
  }

  /// Of a quote, or a backslash where those escape.
  bool isEscape(const char* at) const { return *at != quote_ || (at + 1 != end_ && at[1] == quote_); }

  const char* findQuote(const char* from, const char* opening) {
    const char* quote = quotes_.find(from);
    if (quote == end_) fail(opening, "the quote that opens {} is never closed", {opening + 1, end_});
    return quote;
  }

  void skipLineBreak(std::string_view last_field) {
    while (position_ != end_ && *position_ == '\r') ++position_;
    if (position_ == end_) return;
    if (*position_ != '\n') fail(position_, "a lone carriage return follows {}. End lines with LF or CRLF", last_field);
    ++position_;
  }

  [[noreturn]] static void fail(const char* position, const char* format, std::string_view value) {
    throw TextError(position, {ErrorCode::INCORRECT_DATA, fmt::runtime(format), quoteExcerpt(value)});
  }

  const char* position_;
  const char* const end_;
  const char delimiter_;
  const char quote_;
  const char escape_;
  const std::string_view null_;
  ByteFinder<3> stops_;
  ByteFinder<2> quotes_;
  Arena unescaped_;
};
}  // namespace

std::unique_ptr<FormatReader> openCsv(std::shared_ptr<const InputFile> file, HeaderRows header) {
  if (header == HeaderRows::Detect && !file->options.input.csv_detect_header) header = HeaderRows::None;
  const FieldStyle style = file->dialect ? file->dialect->fields : FieldStyle{file->options.text.csv_delimiter};
  auto syntax = std::make_shared<DelimitedSyntax<CsvCursor>>(file, header, style, file->options.text.csv_null);
  return makeTextReader(std::move(file), std::move(syntax));
}

SampleRow sampleCsvRow(std::string_view text, FieldStyle style) { return sampleRowWith<CsvCursor>(text, style); }
}  // namespace stoa
