// Reads JSON objects into rows, with simdjson.
#pragma once
#include "engine/formats/input/column_matcher.h"
#include "engine/formats/input/input_format.h"
#include "engine/formats/input/text/row_builder.h"

namespace stoa {
constexpr std::string_view kJsonSpaces = " \t\r\n";
constexpr size_t kMaxJsonDepth = 1000;

class JsonRowParser {
 public:
  virtual ~JsonRowParser() = default;
  /// Adds the object that starts `text` as a row, and returns where it ends. Throws a TextError unless all of `text` is
  /// a run of whole JSON values in a Buffer, and takes time in proportion to all of it.
  virtual const char* parseObject(std::string_view text) = 0;
};

/// The arguments must outlive the parser.
std::unique_ptr<JsonRowParser> makeJsonRowParser(const InputFile& file, const ColumnMatcher& matcher, RowBuilder& rows);
}  // namespace stoa
