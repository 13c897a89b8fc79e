// TabSeparated, CSV, TSKV, Values and Markdown.
#include "common/types/value.h"
#include "engine/formats/output/cell_text.h"
#include "engine/formats/output/row_layout.h"

namespace stoa {
namespace {
std::string afterEmptyLine(const std::string& row) { return '\n' + row; }

LayoutMaker tabSeparated(TextStyle style) {
  return [style](const Schema& /*schema*/, const FormatOptions& options) {
    return RowLayout{
        .style = style, .between_fields = "\t", .row_end = options.tsv_crlf ? "\r\n" : "\n", .totals = afterEmptyLine};
  };
}

RowLayout csv(const Schema& /*schema*/, const FormatOptions& options) {
  return {.style = TextStyle::Csv,
          .between_fields = {options.text.csv_delimiter},
          .row_end = options.csv_crlf ? "\r\n" : "\n",
          .totals = afterEmptyLine};
}

RowLayout keysAndValues(const Schema& schema, const FormatOptions& options) {
  RowLayout layout{.style = TextStyle::Escaped, .between_fields = "\t", .row_end = "\n"};
  for (const NamedType& column : schema) {
    std::string& label = layout.labels.emplace_back();
    for (const char character : formatValue(TypeId::String, Value(column.name), layout.style, options.text)) {
      if (character == '=') label += '\\';
      label += character;
    }
    label += '=';
  }
  return layout;
}

RowLayout values(const Schema& /*schema*/, const FormatOptions& /*options*/) {
  return {.style = TextStyle::Quoted, .row_start = "(", .between_fields = ",", .row_end = ")", .between_rows = ","};
}

RowLayout markdown(const Schema& schema, const FormatOptions& options) {
  RowLayout layout{.style = TextStyle::Escaped, .row_start = "| ", .between_fields = " | ", .row_end = " |\n"};
  std::vector<std::string> names;
  std::string alignments = "|";
  for (const NamedType& column : schema) {
    names.push_back(column.name);
    alignments += alignsRight(column.type) ? "-:|" : ":-|";
  }
  layout.prefix = layout.rowOf(names, options.text) + alignments + '\n';
  return layout;
}
}  // namespace

void addDelimitedFormats(OutputFormats& formats) {
  const std::string tsv = "text/tab-separated-values; charset=UTF-8";
  for (const char* name : {"TabSeparated", "TSV"}) {
    addRowFormatWithHeaders(formats, name, tsv, tsv, tabSeparated(TextStyle::Escaped));
  }
  for (const char* name : {"TabSeparatedRaw", "TSVRaw", "Raw", "LineAsString"}) {
    addRowFormatWithHeaders(formats, name, tsv, tsv, tabSeparated(TextStyle::Raw));
  }
  addRowFormatWithHeaders(formats, "CSV", "text/csv; charset=UTF-8; header=absent",
                          "text/csv; charset=UTF-8; header=present", csv);
  addRowFormat(formats, "Values", kPlainText, values);
  addRowFormat(formats, "TSKV", tsv, keysAndValues);
  for (const char* name : {"Markdown", "MD"}) addRowFormat(formats, name, kPlainText, markdown);
}
}  // namespace stoa
