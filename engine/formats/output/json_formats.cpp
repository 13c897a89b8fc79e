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

std::string documentEnd(UInt64 rows, const ResultSummary& summary, bool with_statistics) {
  std::string text = fmt::format(",\n\n\t\"rows\": {}", rows);
  if (const auto count = summary.rows_before_limit)
    text += fmt::format(",\n\n\t\"rows_before_limit_at_least\": {}", *count);
  if (with_statistics) {
    text += fmt::format(
        ",\n\n\t\"statistics\":\n\t{{\n\t\t\"elapsed\": {},\n\t\t\"rows_read\": {},\n\t\t\"bytes_read\": {}\n\t}}",
        formatNumber(summary.elapsed_seconds), summary.rows_read, summary.bytes_read);
  }
  return text + "\n}\n";
}

/// Totals stand a level further out than rows do. An array of them stays on its key's line.
std::string totalsEntry(const std::string& row) {
  std::string text = ",\n\n\t\"totals\":";
  if (row.back() == ']') return text + ' ' + row.substr(2);
  text += '\n';
  for (size_t i = 1; i < row.size(); ++i) {
    if (row[i - 1] != '\n') text += row[i];
  }
  return text;
}

RowLayout inDocument(RowLayout rows, const Schema& schema, const FormatOptions& options) {
  rows.between_rows = ",\n";
  rows.prefix = documentStart(schema, options);
  rows.after_rows = "\n\t]";
  rows.totals = totalsEntry;
  rows.suffix = [with_statistics = options.write_statistics](UInt64 count, const ResultSummary& summary) {
    return documentEnd(count, summary, with_statistics);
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

RowLayout numberedObjects(const Schema& schema, const FormatOptions& options) {
  RowLayout layout = objectLines(TextStyle::Json)(schema, options);
  layout.row_label = [](UInt64 number) { return fmt::format("\t\"row_{}\": ", number); };
  layout.row_end = "}";
  layout.between_rows = ",\n";
  layout.prefix = "{\n";
  layout.after_rows = "\n}\n";
  return layout;
}

std::string finalEvents(UInt64 /*rows*/, const ResultSummary& summary) {
  std::string text =
      fmt::format(R"({{"progress":{{"read_rows":"{}","read_bytes":"{}","elapsed_ns":"{}"}}}})"
                  "\n",
                  summary.rows_read, summary.bytes_read, static_cast<UInt64>(summary.elapsed_seconds * 1e9));
  if (const auto count = summary.rows_before_limit)
    text += fmt::format("{{\"rows_before_limit_at_least\":{}}}\n", *count);
  return text;
}

/// Each line is an object whose one key says what it holds: meta, row, totals or progress.
LayoutMaker asEvents(const LayoutMaker& lines) {
  return [lines](const Schema& schema, const FormatOptions& options) {
    static constexpr std::string_view kRow = R"({"row":)";
    RowLayout layout = lines(schema, options);
    layout.row_start.insert(0, kRow);
    layout.row_end.insert(1, "}");
    std::string columns;
    for (const NamedType& column : schema) {
      columns += fmt::format(R"({}{{"name":{},"type":{}}})", columns.empty() ? "" : ",",
                             jsonString(column.name, options), jsonString(column.type.name(), options));
    }
    layout.prefix = R"({"meta":[)" + columns + "]}\n";
    layout.totals = [](const std::string& row) { return R"({"totals":)" + row.substr(kRow.size()); };
    layout.suffix = finalEvents;
    return layout;
  };
}
}  // namespace

void addJsonFormats(OutputFormats& formats) {
  const auto add_document = [&](std::string name, LayoutMaker layout) {
    addRowFormat(formats, std::move(name), kJson, std::move(layout));
    formats.back().shows_rows_before_limit = true;
  };
  add_document("JSON", objectsInDocument(TextStyle::IndentedJson));
  add_document("JSONStrings", objectsInDocument(TextStyle::JsonString));
  add_document("JSONCompact", arraysInDocument(TextStyle::Json));
  add_document("JSONCompactStrings", arraysInDocument(TextStyle::JsonString));
  add_document("JSONEachRowWithProgress", asEvents(objectLines(TextStyle::Json)));
  add_document("JSONStringsEachRowWithProgress", asEvents(objectLines(TextStyle::JsonString)));
  add_document("JSONCompactEachRowWithProgress", asEvents(arrayLines(TextStyle::Json)));
  add_document("JSONCompactStringsEachRowWithProgress", asEvents(arrayLines(TextStyle::JsonString)));
  addRowFormat(formats, "JSONObjectEachRow", kJson, numberedObjects);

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
