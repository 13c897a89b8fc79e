// What all text formats share: cutting a stream into pieces of whole rows, to be parsed in parallel.
#pragma once
#include "engine/formats/input/input_format.h"
#include "engine/formats/input/text/row_builder.h"
#include "engine/formats/input/text/text_error.h"

namespace stoa {
/// No row may be longer. This stops an unclosed quote from swallowing a whole file.
constexpr size_t kMaxRowBytes = 128 << 20;

/// The grammar of one file. All its text starts between two rows and lies in a Buffer. Faults are TextErrors.
class TextSyntax {
 public:
  virtual ~TextSyntax() = default;
  /// Where in `text` the last row that is surely whole ends; 0 if there is none. Runs serially, so it must be quick.
  virtual size_t wholeRowBytes(std::string_view text) const = 0;
  /// Sees every piece in order before it is parsed, and removes from it what is not rows, such as a header.
  virtual std::string_view trim(std::string_view piece, bool /*is_last*/) { return piece; }
  /// Parses rows until `text` ends or `rows` is full, and returns where it stopped. Called by many threads at once.
  virtual const char* parse(std::string_view text, RowBuilder& rows) const = 0;
};

std::unique_ptr<FormatReader> makeTextReader(std::shared_ptr<const InputFile> file, std::shared_ptr<TextSyntax> syntax);
}  // namespace stoa
