// Builds an insert's blocks from fields of text, row by row.
#pragma once
#include "common/text/column_parser.h"
#include "engine/formats/input/dialect.h"
#include "engine/formats/input/input_format.h"
#include "engine/formats/input/text/text_error.h"

namespace stoa {
/// Every column gets one value for each row, the columns in any order, before endRows(). `position` is where a value
/// stands in its file.
class RowBuilder {
 public:
  /// Takes a row that cannot be read, or throws.
  using BadRowHandler = std::function<void(const TextError& error, std::string_view row)>;

  /// `file` must outlive the builder.
  RowBuilder(const InputFile& file, BadRowHandler on_bad_row);

  /// Throws a TextError unless `text` spells a value of the column's type.
  void append(size_t column, std::string_view text, const char* position) {
    if (!tryAppend(column, text)) [[unlikely]]
      failValue(column, text, position);
  }
  bool tryAppend(size_t column, std::string_view text) {
    const Column& state = columns_[column];
    return (!state.is_watched && state.parser->append(text)) || appendInDialect(column, text);
  }
  /// A value that has the column's type already, or NULL.
  void appendValue(size_t column, const Value& value);
  void appendNull(size_t column);
  /// The data gives no value, so the column's default applies.
  void omit(size_t column);
  [[noreturn]] void failValue(size_t column, std::string_view text, const char* position) const;

  void endRows(size_t count = 1) { rows_ += count; }
  /// Takes back the values since the last endRows().
  void abandonRows();
  /// The same for one row that is at fault. Throws unless it may be skipped.
  void skipRow(const TextError& error, std::string_view row);

  size_t rows() const { return rows_; }
  bool isFull() const { return rows_ == kMaxBlockRows; }
  /// Call it once.
  Block finish();

 private:
  struct Column {
    std::unique_ptr<ColumnParser> parser;
    /// Its parser would accept some texts that it misreads or rounds.
    bool is_watched = false;
    bool has_rounded = false;
    bool has_null_words = false;
    Spelling spelling;
    const TimeZone* changing_zone = nullptr;
    /// If it has a DEFAULT, the rows that omit it.
    std::optional<Selection> omitted;
  };

  bool appendInDialect(size_t column, std::string_view text);
  bool appendExactly(size_t column, std::string_view text);
  void note(size_t column, std::string_view what) const;

  const InputFile& file_;
  const Schema& schema_;
  const BadRowHandler on_bad_row_;
  std::vector<Column> columns_;
  size_t rows_ = 0;
  /// Positions in the parsers, ascending. They do not count as `rows_`.
  Selection abandoned_;
};
}  // namespace stoa
