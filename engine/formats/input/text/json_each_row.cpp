// The JSONEachRow format: finds the objects, which may span or share lines, have commas between them, or form an array.
#include "common/text/escaping.h"
#include "engine/formats/input/text/byte_finder.h"
#include "engine/formats/input/text/json_row_parser.h"
#include "engine/formats/input/text/text_formats.h"
#include "engine/formats/input/text/text_reader.h"

namespace stoa {
namespace {
constexpr std::string_view kSeparators = " \t\r\n,;";
constexpr size_t kNotFound = std::string_view::npos;

std::string_view skip(std::string_view text, std::string_view characters) {
  return text.substr(std::min(text.find_first_not_of(characters), text.size()));
}

/// Whether the line break at `at` stands between } and {. No string holds a line break, and within a value a comma
/// would part the two, so this proves the end of a row without reading from its start.
bool partsObjects(std::string_view text, size_t at) {
  if (at + 1 >= text.size() || text[at + 1] != '{') return false;
  return text.substr(0, at).ends_with('}') || text.substr(0, at).ends_with("}\r");
}

/// The length of the object that starts `text`, or 0 if it is not closed. A string that runs into the end of its line
/// ends the object there, for the parser to refuse.
size_t measureObject(std::string_view text) {
  ByteFinder<5> finder(text, {'"', '\\', '{', '}', '\n'});
  size_t depth = 0;
  bool quoted = false;
  for (const char* at = text.begin(); at != text.end(); at = finder.find(std::min(at + 1, text.end()))) {
    if (*at == '"') {
      quoted = !quoted;
    } else if (quoted) {
      if (*at == '\n') return at - text.begin();
      if (*at == '\\') ++at;
    } else if (*at == '{') {
      ++depth;
    } else if (*at == '}' && --depth == 0) {
      return at + 1 - text.begin();
    }
  }
  return 0;
}

class JsonEachRowSyntax final : public TextSyntax {
 public:
  explicit JsonEachRowSyntax(std::shared_ptr<const InputFile> file)
      : file_(std::move(file)), matcher_(file_->target->columns) {}

  size_t wholeRowBytes(std::string_view text) const override {
    for (size_t at = text.size(); at > 0 && (at = text.rfind('\n', at - 1)) != kNotFound;) {
      if (partsObjects(text, at)) return at + 1;
    }
    std::string_view rest = skip(text, kJsonSpaces);
    if (at_start_ && rest.starts_with('[')) rest.remove_prefix(1);
    size_t whole = 0;
    while ((rest = skip(rest, kSeparators)).starts_with('{')) {
      const size_t length = measureObject(rest);
      if (length == 0) return whole;
      rest.remove_prefix(length);
      whole = text.size() - rest.size();
    }
    // An array's end is kept for the last piece. The parser reports whatever else is not a row.
    if (rest.starts_with(']')) rest = skip(rest.substr(1), kSeparators);
    return rest.empty() ? whole : text.size();
  }

  std::string_view trim(std::string_view piece, bool is_last) override {
    if (std::exchange(at_start_, false) && skip(piece, kJsonSpaces).starts_with('[')) {
      in_array_ = true;
      piece = skip(piece, kJsonSpaces).substr(1);
    }
    if (!is_last || !in_array_) return piece;
    const size_t last = piece.find_last_not_of(kSeparators);
    if (last == kNotFound || piece[last] != ']') {
      throw TextError(piece.end(), {ErrorCode::INCORRECT_DATA, "the data starts with [ but does not end with ]"});
    }
    return piece.substr(0, last);
  }

  const char* parse(std::string_view text, RowBuilder& rows) const override {
    const auto parser = makeJsonRowParser(*file_, matcher_, rows);
    const char* line_end = text.begin();
    while (!(text = skip(text, kSeparators)).empty() && !rows.isFull()) {
      if (!text.starts_with('{')) failRow(text, "a row must be a JSON object");
      size_t length = 0;
      if (text.begin() >= line_end) {  // Only a line's first object may take the line, or the time would be quadratic.
        const size_t line_bytes = std::min(text.find('\n'), text.size());
        line_end = text.begin() + line_bytes;
        if (partsObjects(text, line_bytes)) length = line_bytes;
      }
      if (length == 0) length = measureObject(text);
      if (length == 0) failRow(text, "the object is never closed");
      text = {parser->parseObject(text.substr(0, length)), text.end()};
    }
    return text.begin();
  }

 private:
  [[noreturn]] static void failRow(std::string_view row, std::string_view problem) {
    throw TextError(row.begin(),
                    {ErrorCode::CANNOT_PARSE_INPUT_ASSERTION_FAILED, "{}: {}", problem, quoteExcerpt(row)});
  }

  const std::shared_ptr<const InputFile> file_;
  const ColumnMatcher matcher_;
  bool at_start_ = true;
  bool in_array_ = false;
};
}  // namespace

std::unique_ptr<FormatReader> openJsonEachRow(std::shared_ptr<const InputFile> file) {
  auto syntax = std::make_shared<JsonEachRowSyntax>(file);
  return makeTextReader(std::move(file), std::move(syntax));
}
}  // namespace stoa
