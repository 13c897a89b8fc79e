// JSON and its kin: one document or a line for each row; rows as objects or arrays; values typed or as strings.
#include "common/text/scalar_writing.h"
#include "common/types/value.h"
#include "engine/formats/output/row_layout.h"

namespace stoa {
namespace {
std::string jsonString(std::string_view text, const FormatOptions& options) {
  return formatValue(TypeId::String, Value(text), TextStyle::Json, options.text);
}

std::vector<std::string> keysOf(const Schema& schema, const FormatOptions& options, std::string_view colon) {
  std::vector<std::string> keys;
  for (const NamedType& column : schema) keys.push_back(jsonString(column.name, options).append(colon));
  return keys;
}

std::string documentStart(const Schema& schema, const FormatOptions& options) {
  std::string columns;
  for (const NamedType& column : schema) {
    columns += fmt::format("{}\t\t{{\n\t\t\t\"name\": {},\n\t\t\t\"type\": {}\n\t\t}}", columns.empty() ? "" : ",\n",
                           jsonString(column.name, options), jsonString(column.type.name(), options));
  }
  return "{\n\t\"meta\":\n\t[\n" + columns + "\n\t],\n\n\t\"data\":\n\t[\n";
}

std::string documentEnd(UInt64 rows, const QueryStatistics& statistics, bool with_statistics) {
  std::string text = fmt::format("\n\t],\n\n\t\"rows\": {}", rows);
  if (with_statistics) {
    text += fmt::format(
        ",\n\n\t\"statistics\":\n\t{{\n\t\t\"elapsed\": {},\n\t\t\"rows_read\": {},\n\t\t\"bytes_read\": {}\n\t}}",
        formatNumber(statistics.elapsed_seconds), statistics.rows_read, statistics.bytes_read);
  }
  return text + "\n}\n";
}

RowLayout inDocument(RowLayout rows, const Schema& schema, const FormatOptions& options) {
  rows.between_rows = ",\n";
  rows.prefix = documentStart(schema, options);
  rows.suffix = [with_statistics = options.write_statistics](UInt64 count, const QueryStatistics& statistics) {
    return documentEnd(count, statistics, with_statistics);
  };
  rows.valid_utf8 = true;
  return rows;
}

LayoutMaker objectsInDocument(TextStyle style) {
  return [style](const Schema& schema, const FormatOptions& options) {
    return inDocument({.style = style,
                       .row_start = "\t\t{\n\t\t\t",
                       .between_fields = ",\n\t\t\t",
                       .row_end = "\n\t\t}",
                       .labels = keysOf(schema, options, ": ")},
                      schema, options);
  };
}

LayoutMaker arraysInDocument(TextStyle style) {
  return [style](const Schema& schema, const FormatOptions& options) {
    return inDocument({.style = style, .row_start = "\t\t[", .between_fields = ", ", .row_end = "]"}, schema, options);
  };
}

LayoutMaker objectLines(TextStyle style) {
  return [style](const Schema& schema, const FormatOptions& options) {
    return RowLayout{.style = style,
                     .row_start = "{",
                     .between_fields = ",",
                     .row_end = "}\n",
                     .labels = keysOf(schema, options, ":"),
                     .valid_utf8 = options.json_validate_utf8};
  };
}

LayoutMaker arrayLines(TextStyle style) {
  return [style](const Schema& /*schema*/, const FormatOptions& options) {
    return RowLayout{.style = style,
                     .row_start = "[",
                     .between_fields = ", ",
                     .row_end = "]\n",
                     .valid_utf8 = options.json_validate_utf8};
  };
}
}  // namespace

void addJsonFormats(OutputFormats& formats) {
  const std::string document = "application/json; charset=UTF-8";
  addRowFormat(formats, "JSON", document, objectsInDocument(TextStyle::IndentedJson));
  addRowFormat(formats, "JSONStrings", document, objectsInDocument(TextStyle::JsonString));
  addRowFormat(formats, "JSONCompact", document, arraysInDocument(TextStyle::Json));
  addRowFormat(formats, "JSONCompactStrings", document, arraysInDocument(TextStyle::JsonString));

  const std::string lines = "application/x-ndjson; charset=UTF-8";
  for (const char* name : {"JSONEachRow", "JSONLines", "JSONL", "NDJSON"}) {
    addRowFormat(formats, name, lines, objectLines(TextStyle::Json));
  }
  addRowFormat(formats, "JSONStringsEachRow", lines, objectLines(TextStyle::JsonString));
  addRowFormatWithHeaders(formats, "JSONCompactEachRow", kPlainText, kPlainText, arrayLines(TextStyle::Json));
  addRowFormatWithHeaders(formats, "JSONCompactStringsEachRow", kPlainText, kPlainText,
                          arrayLines(TextStyle::JsonString));
}
}  // namespace stoa
