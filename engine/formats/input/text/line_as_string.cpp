// The LineAsString format: each line is the value of the only column.
#include "engine/formats/input/text/text_formats.h"
#include "engine/formats/input/text/text_reader.h"

namespace stoa {
namespace {
class LineSyntax final : public TextSyntax {
 public:
  size_t wholeRowBytes(std::string_view text) const override { return text.rfind('\n') + 1; }

  const char* parse(std::string_view text, RowBuilder& rows) const override {
    while (!text.empty() && !rows.isFull()) {
      const std::string_view line = text.substr(0, text.find('\n'));
      rows.append(0, line, line.begin());
      rows.endRows();
      text.remove_prefix(std::min(line.size() + 1, text.size()));
    }
    return text.begin();
  }
};
}  // namespace

std::unique_ptr<FormatReader> openLineAsString(std::shared_ptr<const InputFile> file, HeaderRows /*header*/) {
  if (const size_t columns = file->target->columns.size(); columns != 1) {
    throw Error(ErrorCode::INCORRECT_QUERY, "LineAsString fills one column, not {}", columns);
  }
  return makeTextReader(std::move(file), std::make_shared<LineSyntax>());
}
}  // namespace stoa
