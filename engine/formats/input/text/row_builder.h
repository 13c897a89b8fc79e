// Builds an insert's blocks from fields of text, row by row.
#pragma once
#include "common/text/column_parser.h"
#include "engine/formats/input/input_target.h"

namespace stoa {
/// Every column gets one value for each row, the columns in any order, before endRows(). `position` is where a value
/// stands in its file.
class RowBuilder {
 public:
  /// `target` must outlive the builder.
  RowBuilder(const InputTarget& target, const TextOptions& options);

  /// Throws a TextError unless `text` spells a value of the column's type.
  void append(size_t column, std::string_view text, const char* position) {
    if (!tryAppend(column, text)) [[unlikely]]
      failValue(column, text, position);
  }
  bool tryAppend(size_t column, std::string_view text) { return parsers_[column]->append(text); }
  /// A value that has the column's type already, or NULL.
  void appendValue(size_t column, const Value& value);
  void appendNull(size_t column);
  /// The data gives no value, so the column's default applies.
  void omit(size_t column);
  [[noreturn]] void failValue(size_t column, std::string_view text, const char* position) const;

  void endRows(size_t count = 1) { rows_ += count; }
  size_t rows() const { return rows_; }
  bool isFull() const { return rows_ == kMaxBlockRows; }
  /// The rows so far. The builder is then empty.
  Block finish();

 private:
  const InputTarget& target_;
  std::vector<std::unique_ptr<ColumnParser>> parsers_;
  /// For each column that has a DEFAULT, the rows that omit it.
  std::vector<std::optional<Selection>> omitted_;
  size_t rows_ = 0;
};
}  // namespace stoa
