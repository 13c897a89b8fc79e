// The formats that write row after row differ only in the fixed text around the values.
#pragma once
#include "engine/formats/output/format_writer.h"

namespace stoa {
struct RowLayout {
  TextStyle style;
  std::string row_start;
  std::string between_fields;
  std::string row_end;
  std::string between_rows;
  /// If not empty, what stands before each column's value.
  std::vector<std::string> labels;
  /// If set, makes what stands before the row with this number, counted from 1.
  std::function<std::string(UInt64 number)> row_label;
  std::string prefix;
  std::string after_rows;
  /// If set, makes the text that shows totals from that of their row.
  std::function<std::string(const std::string& row)> totals;
  std::function<std::string(UInt64 rows, const ResultSummary&)> suffix;
  bool valid_utf8 = false;

  /// A row of strings, for headers.
  std::string rowOf(std::span<const std::string> fields, const TextOptions& options) const;
};

using LayoutMaker = std::function<RowLayout(const Schema&, const FormatOptions&)>;
void addRowFormat(OutputFormats& formats, std::string name, std::string content_type, LayoutMaker layout);
/// Also adds NAMEWithNames and NAMEWithNamesAndTypes. `header_content_type` is theirs.
void addRowFormatWithHeaders(OutputFormats& formats, const std::string& name, const std::string& content_type,
                             const std::string& header_content_type, const LayoutMaker& layout);
}  // namespace stoa
