// The rows of CSV and TabSeparated, given a cursor that reads the fields of either.
#pragma once
#include "common/text/escaping.h"
#include "engine/formats/input/text/delimited_header.h"
#include "engine/formats/input/text/filler_lines.h"
#include "engine/formats/input/text/sample_row.h"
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

constexpr size_t kMaxFields = 100'000;

/// Where the row that starts `text` ends. If its quotes are wrong, that is at the end of the line with the fault.
template <class Cursor, class Visit>
const char* visitRow(std::string_view text, FieldStyle style, Visit visit, bool& is_broken) {
  Cursor cursor(text, style, "\\N");
  try {
    for (Field field; !field.ends_row; visit(field)) cursor.read(field);
    return cursor.position();
  } catch (const TextError& error) {
    is_broken = true;
    return text.begin() + std::min(text.find('\n', error.position() - text.begin()), text.size() - 1) + 1;
  }
}

template <class Cursor>
SampleRow sampleRowWith(std::string_view text, FieldStyle style) {
  SampleRow row;
  const auto add = [&](const Field& field) {
    if (row.fields.size() < kMaxFields) row.fields.emplace_back(field.kind == Field::Kind::Null ? "" : field.text);
    if (style.quote == '\0' || field.position == text.end() || *field.position != style.quote) return;
    ++row.quoted_fields;
    row.needs_quotes |= field.text.find_first_of("\t\n\",") != std::string_view::npos;
  };
  row.text = {text.begin(), visitRow<Cursor>(text, style, add, row.is_broken)};
  return row;
}

/// A Cursor is made from text, a FieldStyle and the spelling of NULL. It has `read(Field&)`, which throws a TextError
/// on bad quoting, `position()`, `skipTo(position)` and a static `wholeRowBytes(text, style)`.
template <class Cursor>
class DelimitedSyntax final : public TextSyntax {
 public:
  /// `null` must live as long as `file`.
  DelimitedSyntax(std::shared_ptr<const InputFile> file, HeaderRows header, FieldStyle style, std::string_view null)
      : file_(std::move(file)), header_(*file_, header), style_(style), null_(null) {}

  size_t wholeRowBytes(std::string_view text) const override {
    const std::string_view rows = text.substr(0, Cursor::wholeRowBytes(text, style_));
    // Empty rows wait for the next piece, which may be the last.
    return (file_->dialect && text.size() < kMaxRowBytes ? withoutEmptyRows(rows, *file_->dialect) : rows).size();
  }

  std::string_view trim(std::string_view piece, bool is_last) override {
    if (is_last && file_->dialect) piece = withoutLastFiller(piece, *file_);
    Cursor cursor(piece, style_, null_);
    while (header_.isOpen() && findRow(cursor, piece.end())) {
      const char* start = cursor.position();
      if (!readHeaderRow(cursor)) return {start, piece.end()};
    }
    return {cursor.position(), piece.end()};
  }

  const char* parse(std::string_view text, RowBuilder& rows) const override {
    const size_t width = header_.layout().columns.size();
    Buffer<Field> fields(kBatchRows * width);
    while (!text.empty() && !rows.isFull()) {
      try {
        text = {parseBatch(text, fields, rows), text.end()};
      } catch (const TextError&) {
        rows.abandonRows();
        text = parseSingly(text, {fields.data(), width}, rows);
      }
    }
    return text.begin();
  }

 private:
  static constexpr size_t kBatchRows = 32;

  /// Skips blank lines, unless rows have one field and so can be blank. False at the end of the text.
  bool findRow(Cursor& cursor, const char* end) const {
    const char* next = cursor.position();
    if (header_.layout().columns.size() > 1) {
      while (next != end && (*next == '\n' || *next == '\r')) ++next;
      if (file_->dialect) next = skipFiller({next, end}, *file_);
    }
    cursor.skipTo(next);
    return next != end;
  }

  bool readHeaderRow(Cursor& cursor) {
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
    Cursor cursor(text, style_, null_);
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

  /// A batch meets its faults in the order of the columns. This goes over it again, to meet them in that of the rows.
  std::string_view parseSingly(std::string_view text, std::span<Field> one_row, RowBuilder& rows) const {
    for (size_t count = 0; count < kBatchRows && !text.empty() && !rows.isFull(); ++count) {
      try {
        text = {parseBatch(text, one_row, rows), text.end()};
      } catch (const TextError& error) {
        Cursor cursor(text, style_, null_);
        findRow(cursor, text.end());
        bool is_broken = false;
        text = {visitRow<Cursor>({cursor.position(), text.end()}, style_, [](const Field&) {}, is_broken), text.end()};
        rows.skipRow(error, {cursor.position(), text.begin()});
      }
    }
    return text;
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
    // A spreadsheet may add any number of empty columns.
    while (file_->dialect && !extra.ends_row && extra.text.empty()) cursor.read(extra);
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
  const FieldStyle style_;
  const std::string_view null_;
};
}  // namespace stoa
