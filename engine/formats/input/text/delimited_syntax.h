// The rows of CSV and TabSeparated, given a cursor that reads the fields of either.
#pragma once
#include "common/text/escaping.h"
#include "engine/formats/input/text/delimited_header.h"
#include "engine/formats/input/text/text_reader.h"

namespace stoa {
struct Field {
  enum class Kind : UInt8 { Text, Null, Omitted };
  /// Without quotes and escapes. Valid until the next field is read.
  std::string_view text;
  Kind kind = Kind::Text;
  bool ends_row = false;
};

/// Tests one byte before it pays for a call: most fields as long as NULL's spelling are numbers.
inline bool spellsNull(std::string_view text, std::string_view null) {
  return text.size() == null.size() && (text.empty() || (text[0] == null[0] && text == null));
}

/// A Cursor is made from text and TextOptions. It has `Field next()`, which throws a TextError on bad quoting,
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
    Cursor cursor(text, file_->options.text);
    while (!rows.isFull() && findRow(cursor, text.end())) parseRow(cursor, rows);
    return cursor.position();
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
        field = readField(cursor, fields.size());
        fields.emplace_back(field.text);
      }
      return header_.accept(fields);
    } catch (const TextError&) {
      throw;
    } catch (const Error& error) {
      throw TextError(start, error);
    }
  }

  void parseRow(Cursor& cursor, RowBuilder& rows) const {
    const FieldLayout& layout = header_.layout();
    const char* start = nullptr;
    Field field;
    for (size_t index = 0; index < layout.columns.size(); ++index) {
      if (field.ends_row) [[unlikely]]
        failMissingField(index, field.text, start);
      start = cursor.position();
      field = readField(cursor, index);
      if (const std::optional<size_t> column = layout.columns[index]) append(field, *column, start, rows);
    }
    if (!field.ends_row) [[unlikely]]
      expectClosingDelimiter(cursor);
    for (const size_t column : layout.omitted) rows.omit(column);
    rows.endRow();
  }

  Field readField(Cursor& cursor, size_t index) const {
    try {
      return cursor.next();
    } catch (const TextError& error) {
      throw TextError(error.position(), error, nameOfField(index));
    }
  }

  static void append(const Field& field, size_t column, const char* position, RowBuilder& rows) {
    if (field.kind == Field::Kind::Text) [[likely]] {
      if (rows.tryAppend(column, field.text)) return;
      if (!field.text.empty()) rows.failValue(column, field.text, position);
    }
    field.kind == Field::Kind::Null ? rows.appendNull(column) : rows.omit(column);
  }

  void expectClosingDelimiter(Cursor& cursor) const {
    const char* start = cursor.position();
    const Field extra = cursor.next();
    if (extra.ends_row && extra.text.empty()) return;
    throw TextError(start, {ErrorCode::INCORRECT_DATA, "the row should end after {} fields, but goes on with {}",
                            header_.layout().columns.size(), quoteExcerpt(extra.text)});
  }

  [[noreturn]] void failMissingField(size_t index, std::string_view last, const char* position) const {
    throw TextError(position,
                    {ErrorCode::CANNOT_PARSE_INPUT_ASSERTION_FAILED, "the row ends after {} of {} fields, with {}",
                     index, header_.layout().columns.size(), quoteExcerpt(last)},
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
