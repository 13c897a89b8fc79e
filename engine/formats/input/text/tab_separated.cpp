// The fields of TabSeparated: no quotes, and a backslash before whatever would end a field.
#include "common/memory/arena.h"
#include "engine/formats/input/text/byte_finder.h"
#include "engine/formats/input/text/delimited_syntax.h"

namespace stoa {
namespace {
class TabSeparatedCursor {
 public:
  TabSeparatedCursor(std::string_view text, FieldStyle style, std::string_view null)
      : position_(text.begin()),
        end_(text.end()),
        null_(null),
        stops_(text, {style.separator, '\n', style.backslashes ? '\\' : '\n'}) {}

  /// A line break ends a row unless an odd number of escaping backslashes precedes it.
  static size_t wholeRowBytes(std::string_view text, FieldStyle style) {
    for (size_t end = 0; (end = text.rfind('\n')) != std::string_view::npos;) {
      text = text.substr(0, end);
      const size_t backslashes = style.backslashes ? end - (text.find_last_not_of('\\') + 1) : 0;
      if (backslashes % 2 == 0) return end + 1;
    }
    return 0;
  }

  const char* position() const { return position_; }
  void skipTo(const char* position) { position_ = position; }

  [[gnu::always_inline]] void read(Field& field) {
    const char* stop = stops_.find(position_);
    bool has_escapes = false;
    for (; stop != end_ && *stop == '\\'; stop = stops_.find(std::min(stop + 2, end_))) has_escapes = true;
    std::string_view text(position_, stop);
    field.position = position_;
    field.ends_row = stop == end_ || *stop == '\n';
    position_ = stop == end_ ? end_ : stop + 1;
    if (field.ends_row && text.ends_with('\r')) text.remove_suffix(1);
    const bool is_null = spellsNull(text, null_);
    field.kind = is_null ? Field::Kind::Null : Field::Kind::Text;
    field.text = has_escapes && !is_null ? decode(text) : text;
  }

 private:
  std::string_view decode(std::string_view text) {
    unescaped_.clear();
    if (!unescape(text, unescaped_)) {
      throw TextError(text.begin(), {ErrorCode::CANNOT_PARSE_ESCAPE_SEQUENCE, "{} has a broken backslash escape",
                                     quoteExcerpt(text)});
    }
    return kept_.copy(unescaped_.view());
  }

  const char* position_;
  const char* const end_;
  const std::string_view null_;
  ByteFinder<3> stops_;
  TextBuffer unescaped_;
  Arena kept_;
};

std::unique_ptr<FormatReader> openUnquoted(std::shared_ptr<const InputFile> file, HeaderRows header, bool backslashes) {
  if (header == HeaderRows::Detect && !file->options.input.tsv_detect_header) header = HeaderRows::None;
  const FieldStyle style = file->dialect ? file->dialect->fields : FieldStyle{'\t', '\0', backslashes};
  auto syntax = std::make_shared<DelimitedSyntax<TabSeparatedCursor>>(file, header, style, file->options.text.tsv_null);
  return makeTextReader(std::move(file), std::move(syntax));
}
}  // namespace

std::unique_ptr<FormatReader> openTabSeparated(std::shared_ptr<const InputFile> file, HeaderRows header) {
  return openUnquoted(std::move(file), header, true);
}

std::unique_ptr<FormatReader> openTabSeparatedRaw(std::shared_ptr<const InputFile> file, HeaderRows header) {
  return openUnquoted(std::move(file), header, false);
}

SampleRow sampleUnquotedRow(std::string_view text, FieldStyle style) {
  return sampleRowWith<TabSeparatedCursor>(text, style);
}
}  // namespace stoa
