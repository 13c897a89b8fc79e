// Reads JSON objects and arrays into rows, with simdjson.
#pragma once
#include "engine/formats/input/text/delimited_header.h"
#include "engine/formats/input/text/row_builder.h"

namespace stoa {
class JsonRowParser {
 public:
  virtual ~JsonRowParser() = default;
  /// Adds the object or array that starts `text` as a row, and returns where it ends. Throws a TextError unless all of
  /// `text` is a run of whole JSON values in a Buffer, and takes time in proportion to all of it.
  virtual const char* parseRow(std::string_view text) = 0;
};

/// `layout` is that of arrays. The arguments must outlive the parser.
std::unique_ptr<JsonRowParser> makeJsonRowParser(const InputFile& file, const ColumnMatcher& matcher,
                                                 const FieldLayout& layout, RowBuilder& rows);

// These read small texts that stand anywhere.

/// The elements, if `text` is an array of strings.
std::optional<std::vector<std::string>> parseJsonStrings(std::string_view text);
/// The string under `key` in each element, if `text` is an array of objects that all have one.
std::optional<std::vector<std::string>> parseJsonMembers(std::string_view text, std::string_view key);
}  // namespace stoa
