// The JSON formats: finds the rows, which may span or share lines, have commas between them, or stand in an array.
#include "common/text/escaping.h"
#include "engine/formats/input/text/json_layout.h"
#include "engine/formats/input/text/json_row_parser.h"
#include "engine/formats/input/text/text_formats.h"
#include "engine/formats/input/text/text_reader.h"

namespace stoa {
namespace {
constexpr size_t kNotFound = std::string_view::npos;

enum class JsonRows : UInt8 {
  Objects,
  ObjectsAsText,
  Arrays,
  Document,  ///< Objects or arrays, in the member `data` of one object.
};

/// Whether the line break at `at` stands between } and {, or ] and [. No string holds a line break, and within a value
/// a comma would part the two, so this proves the end of a row without reading from its start.
bool partsRows(std::string_view text, size_t at) {
  if (at == 0 || at + 1 >= text.size() || (text[at + 1] != '{' && text[at + 1] != '[')) return false;
  const char last = text[at > 1 && text[at - 1] == '\r' ? at - 2 : at - 1];
  return last == (text[at + 1] == '{' ? '}' : ']');
}

[[noreturn]] void failAt(std::string_view text, std::string_view problem) {
  throw TextError(text.begin(),
                  {ErrorCode::CANNOT_PARSE_INPUT_ASSERTION_FAILED, "{}: {}", problem, quoteExcerpt(text)});
}

class TextRowParser final : public JsonRowParser {
 public:
  explicit TextRowParser(RowBuilder& rows) : rows_(rows) {}

  const char* parseRow(std::string_view text) override {
    const std::string_view row = text.substr(0, measureJson(text));
    if (row.empty()) failAt(text, "the row is never closed");
    rows_.append(0, row, row.begin());
    rows_.endRows();
    return row.end();
  }

 private:
  RowBuilder& rows_;
};

class JsonSyntax final : public TextSyntax {
 public:
  JsonSyntax(std::shared_ptr<const InputFile> file, JsonRows kind, HeaderRows header)
      : file_(std::move(file)),
        kind_(kind),
        keeps_text_(kind == JsonRows::ObjectsAsText || (file_->dialect && file_->dialect->surveying)),
        matcher_(file_->target->columns),
        header_(*file_, header),
        header_rows_(header == HeaderRows::NamesAndTypes ? 2
                     : header == HeaderRows::Names       ? 1
                                                         : 0) {
    if (keeps_text_ && file_->target->columns.size() != 1) {
      throw Error(ErrorCode::BAD_ARGUMENTS, "JSONAsString fills one column, not {}", file_->target->columns.size());
    }
  }

  size_t wholeRowBytes(std::string_view text) const override {
    for (size_t at = text.size();
         kind_ != JsonRows::Document && at > 0 && (at = text.rfind('\n', at - 1)) != kNotFound;) {
      if (partsRows(text, at)) return at + 1;
    }
    const std::optional<std::string_view> rows = at_start_ ? findRows(text) : text;
    if (!rows) return 0;
    const char* rows_end = text.begin();
    std::string_view rest = skipRows(*rows, rows_end);
    // An array's end is kept for the last piece. The parser reports whatever else is not a row.
    if (rest.starts_with(']')) rest = kind_ == JsonRows::Document ? "" : skipAnyOf(rest.substr(1), kJsonRowSeparators);
    return rest.empty() || startsRow(rest) ? rows_end - text.begin() : wholeLineBytes(text, rest);
  }

  std::string_view trim(std::string_view piece, bool is_last) override {
    if (std::exchange(at_start_, false) && !skipAnyOf(piece, kJsonSpaces).empty()) piece = openRows(piece);
    if (is_last && in_array_) piece = kind_ == JsonRows::Document ? closeDocument(piece) : closeArray(piece);
    for (; header_rows_ > 0 && (piece = skipAnyOf(piece, kJsonRowSeparators)).starts_with('['); --header_rows_) {
      const std::string_view row = piece.substr(0, measureJson(piece));
      const std::optional<std::vector<std::string>> fields = parseJsonStrings(row);
      if (!fields) failAt(piece, "the header must be an array of strings");
      if (!keeps_text_) at(row, [&] { header_.accept(*fields); });
      piece.remove_prefix(row.size());
    }
    return piece;
  }

  const char* parse(std::string_view text, RowBuilder& rows) const override {
    const auto parser = keeps_text_ ? std::make_unique<TextRowParser>(rows)
                                    : makeJsonRowParser(*file_, matcher_, header_.layout(), rows);
    const char* line_end = text.begin();
    while (!(text = skipAnyOf(text, kJsonRowSeparators)).empty() && !rows.isFull()) {
      size_t length = 0;
      try {
        if (!startsRow(text))
          failAt(text, kind_ == JsonRows::Arrays ? "a row must be a JSON array" : "a row must be a JSON object");
        if (text.begin() >= line_end) {  // Only a line's first row may take the line, or the time would be quadratic.
          const size_t line_bytes = std::min(text.find('\n'), text.size());
          line_end = text.begin() + line_bytes;
          if (partsRows(text, line_bytes)) length = line_bytes;
        }
        if (length == 0) length = measureJson(text);
        if (length == 0) failAt(text, text[0] == '{' ? "the object is never closed" : "the array is never closed");
        text = {parser->parseRow(text.substr(0, length)), text.end()};
      } catch (const TextError& error) {
        const std::string_view row = text.substr(0, length > 0 ? length : text.find('\n'));
        rows.skipRow(error, row);
        text.remove_prefix(row.size());
      }
    }
    return text.begin();
  }

 private:
  bool startsRow(std::string_view text) const {
    if (text.starts_with('[')) return kind_ == JsonRows::Arrays || kind_ == JsonRows::Document;
    return text.starts_with('{') && kind_ != JsonRows::Arrays;
  }

  /// Up to the end of the line on which `junk` starts, so that a skipped line is not cut in two.
  static size_t wholeLineBytes(std::string_view text, std::string_view junk) {
    return std::min(text.find('\n', junk.begin() - text.begin()), text.size() - 1) + 1;
  }

  /// What follows the whole rows that start `text`, and the separators after them.
  std::string_view skipRows(std::string_view text, const char*& rows_end) const {
    while (startsRow(text = skipAnyOf(text, kJsonRowSeparators))) {
      const size_t length = measureJson(text);
      if (length == 0) break;
      text.remove_prefix(length);
      rows_end = text.begin();
    }
    return text;
  }

  /// Given the start of the data. Nothing if it does not reach to where the rows start.
  std::optional<std::string_view> findRows(std::string_view text) const {
    const std::string_view start = skipAnyOf(text, kJsonSpaces);
    if (kind_ == JsonRows::Document) return start.starts_with('{') ? walkMembers(start.substr(1)).rows : std::nullopt;
    const bool may_be_in_array = kind_ != JsonRows::Arrays || (file_->dialect && file_->dialect->rows_in_array);
    return may_be_in_array && start.starts_with('[') ? start.substr(1) : text;
  }

  std::string_view openRows(std::string_view piece) {
    const std::optional<std::string_view> rows = findRows(piece);
    if (!rows) failAt(piece, "the data must be an object with an array under the key \"data\"");
    in_array_ = rows->size() < piece.size();
    if (kind_ != JsonRows::Document || keeps_text_ || !skipAnyOf(*rows, kJsonSpaces).starts_with('[')) return *rows;
    const std::string_view meta = walkMembers(skipAnyOf(piece, kJsonSpaces).substr(1)).meta;
    if (const auto names = parseJsonMembers(meta, "name")) at(meta, [&] { header_.useNames(*names); });
    return *rows;
  }

  static std::string_view closeArray(std::string_view piece) {
    const size_t last = piece.find_last_not_of(kJsonRowSeparators);
    if (last == kNotFound || piece[last] != ']') {
      throw TextError(piece.end(), {ErrorCode::INCORRECT_DATA, "the data starts with [ but does not end with ]"});
    }
    return piece.substr(0, last);
  }

  std::string_view closeDocument(std::string_view piece) const {
    const char* rows_end = piece.begin();
    const std::string_view rest = skipRows(piece, rows_end);
    const std::optional<std::string_view> after =
        rest.starts_with(']') ? walkMembers(rest.substr(1)).after : std::nullopt;
    if (!after) failAt(rest, "the array \"data\", or the object around it, is never closed");
    if (const auto more = skipAnyOf(*after, kJsonRowSeparators); !more.empty()) failAt(more, "more follows the object");
    return {piece.begin(), rows_end};
  }

  static void at(std::string_view place, const std::function<void()>& action) {
    try {
      action();
    } catch (const Error& error) {
      throw TextError(place.begin(), error);
    }
  }

  const std::shared_ptr<const InputFile> file_;
  const JsonRows kind_;
  const bool keeps_text_;
  const ColumnMatcher matcher_;
  DelimitedHeader header_;
  /// Those that are still to come.
  size_t header_rows_;
  bool at_start_ = true;
  bool in_array_ = false;
};

std::unique_ptr<FormatReader> openJsonRows(std::shared_ptr<const InputFile> file, JsonRows kind, HeaderRows header) {
  auto syntax = std::make_shared<JsonSyntax>(file, kind, header);
  return makeTextReader(std::move(file), std::move(syntax));
}
}  // namespace

std::unique_ptr<FormatReader> openJsonEachRow(std::shared_ptr<const InputFile> file, HeaderRows header) {
  return openJsonRows(std::move(file), JsonRows::Objects, header);
}

std::unique_ptr<FormatReader> openJsonAsString(std::shared_ptr<const InputFile> file, HeaderRows header) {
  return openJsonRows(std::move(file), JsonRows::ObjectsAsText, header);
}

std::unique_ptr<FormatReader> openJsonCompactEachRow(std::shared_ptr<const InputFile> file, HeaderRows header) {
  return openJsonRows(std::move(file), JsonRows::Arrays, header);
}

std::unique_ptr<FormatReader> openJsonDocument(std::shared_ptr<const InputFile> file, HeaderRows header) {
  return openJsonRows(std::move(file), JsonRows::Document, header);
}
}  // namespace stoa
