// The rows of CSV and TabSeparated, given a cursor that reads the fields of either.
#pragma once
#include "common/text/escaping.h"
#include "engine/formats/input/text/delimited_header.h"
#include "engine/formats/input/text/text_reader.h"

namespace stoa {
struct Field {
  enum class Kind : UInt8 { Text, Null, Omitted };
  /// Without quotes and escapes. Valid as long as its cursor.
  std::string_view text;
  Kind kind = Kind::Text;
  bool ends_row = false;
  const char* position = nullptr;
};

/// Tests one byte before it pays for a call: most fields as long as NULL's spelling are numbers.
inline bool spellsNull(std::string_view text, std::string_view null) {
  return text.size() == null.size() && (text.empty() || (text[0] == null[0] && text == null));
}

/// A Cursor is made from text and TextOptions. It has `read(Field&)`, which throws a TextError on bad quoting,
/// `position()`, `skipTo(position)` and a static `wholeRowBytes(text, options)`.
template <class Cursor>
class DelimitedSyntax final : public TextSyntax {
 public:
  DelimitedSyntax(std::shared_ptr<const InputFile> file, HeaderRows header)
      : file_(std::move(file)), header_(*file_, header) {}

  size_t wholeRowBytes(std::string_view text) const override {
    return Cursor::wholeRowBytes(text, file_->options.text);
  }

  std::string_view trim(std::string_view piece, bool /*is_last*/) override {
    Cursor cursor(piece, file_->options.text);
    while (header_.isOpen() && findRow(cursor, piece.end())) {
      const char* start = cursor.position();
      if (!readHeaderRow(cursor)) return {start, piece.end()};
    }
    return {cursor.position(), piece.end()};
  }

  const char* parse(std::string_view text, RowBuilder& rows) const override {
    constexpr size_t kBatchRows = 32;
    const size_t width = header_.layout().columns.size();
    Buffer<Field> fields(kBatchRows * width);
    try {
      while (!text.empty() && !rows.isFull()) text = {parseBatch(text, fields, rows), text.end()};
    } catch (const TextError&) {
      findFirstFault(text, {fields.data(), width});
      throw;
    }
    return text.begin();
  }

 private:
  /// Skips blank lines, unless rows have one field and so can be blank. False at the end of the text.
  bool findRow(Cursor& cursor, const char* end) const {
    const char* next = cursor.position();
    if (header_.layout().columns.size() > 1) {
      while (next != end && (*next == '\n' || *next == '\r')) ++next;
    }
    cursor.skipTo(next);
    return next != end;
  }

  bool readHeaderRow(Cursor& cursor) {
    constexpr size_t kMaxFields = 100'000;
    const char* start = cursor.position();
    std::vector<std::string> fields;
    try {
      for (Field field; !field.ends_row;) {
        if (fields.size() == kMaxFields) throw Error(ErrorCode::TOO_MANY_COLUMNS, "more than {} fields", kMaxFields);
        cursor.read(field);
        fields.emplace_back(field.text);
      }
      return header_.accept(fields);
    } catch (const TextError& error) {
      throw TextError(error.position(), error, nameOfField(fields.size()));
    } catch (const Error& error) {
      throw TextError(start, error);
    }
  }

  /// Splits rows into fields first and converts them a column at a time, which suits caches and branch predictors.
  const char* parseBatch(std::string_view text, std::span<Field> fields, RowBuilder& rows) const {
    const FieldLayout& layout = header_.layout();
    const size_t width = layout.columns.size();
    const size_t max_rows = std::min(fields.size() / width, kMaxBlockRows - rows.rows());
    Cursor cursor(text, file_->options.text);
    size_t count = 0;
    for (; count < max_rows && findRow(cursor, text.end()); ++count)
      splitRow(cursor, fields.subspan(count * width, width));
    for (size_t index = 0; index < width; ++index) {
      const std::optional<size_t> column = layout.columns[index];
      for (size_t row = 0; column && row < count; ++row) append(fields[row * width + index], *column, rows);
    }
    for (const size_t column : layout.omitted) {
      for (size_t row = 0; row < count; ++row) rows.omit(column);
    }
    rows.endRows(count);
    return cursor.position();
  }

  /// A batch meets its faults in the order of the columns. This goes over it again, to throw the one in its first bad
  /// row.
  void findFirstFault(std::string_view text, std::span<Field> one_row) const {
    RowBuilder discarded(*file_->target, file_->options.text);
    while (!text.empty() && !discarded.isFull()) text = {parseBatch(text, one_row, discarded), text.end()};
  }

  void splitRow(Cursor& cursor, std::span<Field> fields) const {
    size_t count = 0;
    try {
      bool ended = false;
      for (; !ended && count < fields.size(); ++count) {
        cursor.read(fields[count]);
        ended = fields[count].ends_row;
      }
    } catch (const TextError& error) {
      throw TextError(error.position(), error, nameOfField(count));
    }
    if (count < fields.size()) failMissingField(count, fields[count - 1]);
    if (!fields.back().ends_row) expectClosingDelimiter(cursor);
  }

  static void append(const Field& field, size_t column, RowBuilder& rows) {
    if (field.kind == Field::Kind::Text) [[likely]] {
      if (rows.tryAppend(column, field.text)) return;
      if (!field.text.empty()) rows.failValue(column, field.text, field.position);
    }
    field.kind == Field::Kind::Null ? rows.appendNull(column) : rows.omit(column);
  }

  void expectClosingDelimiter(Cursor& cursor) const {
    Field extra;
    cursor.read(extra);
    if (extra.ends_row && extra.text.empty()) return;
    throw TextError(extra.position,
                    {ErrorCode::INCORRECT_DATA, "the row should end after {} fields, but goes on with {}",
                     header_.layout().columns.size(), quoteExcerpt(extra.text)});
  }

  [[noreturn]] void failMissingField(size_t index, const Field& last) const {
    throw TextError(last.position,
                    {ErrorCode::CANNOT_PARSE_INPUT_ASSERTION_FAILED, "the row ends after {} of {} fields, with {}",
                     index, header_.layout().columns.size(), quoteExcerpt(last.text)},
                    nameOfField(index));
  }

  std::string nameOfField(size_t index) const {
    const auto& columns = header_.layout().columns;
    const std::optional<size_t> column = index < columns.size() ? columns[index] : std::nullopt;
    return column ? file_->target->columns[*column].name : "";
  }

  const std::shared_ptr<const InputFile> file_;
  DelimitedHeader header_;
};
}  // namespace stoa
