// Tells the JSON formats apart by the first value of a file and what follows it.
#include "engine/formats/inference/sniffer.h"
#include "engine/formats/input/column_matcher.h"
#include "engine/formats/input/text/delimited_header.h"
#include "engine/formats/input/text/json_layout.h"
#include "engine/formats/input/text/json_row_parser.h"

namespace stoa {
namespace {
/// What follows the value that starts `text`; nothing if it does not end.
std::optional<std::string_view> afterValue(std::string_view text) {
  const size_t length = measureJson(text);
  return length == 0 ? std::nullopt : std::optional(text.substr(length));
}

bool isOnlyValue(std::string_view text) { return skipAnyOf(afterValue(text).value_or(""), kJsonRowSeparators).empty(); }

char firstElement(std::string_view inside_array) {
  const std::string_view rest = skipAnyOf(inside_array, kJsonSpaces);
  return rest.empty() ? '\0' : rest[0];
}

bool isDocument(const InputFile& file, std::string_view text) {
  if (!text.starts_with('{') || (file.target && ColumnMatcher(file.target->columns).find("data"))) return false;
  const JsonMembers members = walkMembers(text.substr(1));
  if (!members.rows || !isOnlyValue(text)) return false;
  const char first = firstElement(*members.rows);
  return first == '{' || first == '[' || (first == ']' && !members.meta.empty());
}

void sniffDocument(std::string_view text, Dialect& dialect) {
  dialect.description = ", rows from the member \"data\" alone";
  if (!text.starts_with('{')) return;
  const std::string_view meta = walkMembers(text.substr(1)).meta;
  const auto names = parseJsonMembers(meta, "name");
  const auto types = parseJsonMembers(meta, "type");
  if (names && types) dialect.declared = declaredColumns(*names, *types);
  if (names) dialect.element_names = *names;
}

/// Takes the row that starts `text`, and gives its elements if they are all strings.
std::optional<std::vector<std::string>> takeStrings(std::string_view& text) {
  text = skipAnyOf(text, kJsonRowSeparators);
  const std::string_view row = text.substr(0, text.starts_with('[') ? measureJson(text) : 0);
  text.remove_prefix(row.size());
  return row.empty() ? std::nullopt : parseJsonStrings(row);
}

void sniffArrays(const InputFile& file, const TextFormat* named, std::string_view text, Dialect& dialect) {
  dialect.rows_in_array = !named && firstElement(text.substr(1)) == '[' && isOnlyValue(text);
  if (dialect.rows_in_array) text.remove_prefix(1);
  const auto names = takeStrings(text);
  const auto types = takeStrings(text);
  const Schema declared = names && types ? declaredColumns(*names, *types) : Schema();
  size_t header_rows = declared.empty() ? 0 : 2;
  if (names && declared.empty() && (file.target ? namesColumns(*names, file.target->columns) : !types)) header_rows = 1;
  header_rows = statedHeaderRows(file, named).value_or(named ? 0 : header_rows);
  constexpr std::string_view kSuffixes[] = {"", "WithNames", "WithNamesAndTypes"};
  dialect.format = &inputFormatNamed(fmt::format("JSONCompactEachRow{}", kSuffixes[std::min<size_t>(header_rows, 2)]));
  if (header_rows > 0 && names) dialect.element_names = *names;
  if (header_rows > 1) dialect.declared = declared;
}
}  // namespace

bool looksLikeJson(Sample sample) {
  const std::string_view text = skipAnyOf(sample.bytes, kJsonSpaces);
  if (!text.starts_with('{') && !text.starts_with('[')) return false;
  const std::string_view openings = text[0] == '{' ? "\"}" : "\"[]{-0123456789tfn";
  if (openings.find(firstElement(text.substr(1))) == std::string_view::npos) return false;
  const std::optional<std::string_view> after = afterValue(text);
  if (!after) return true;
  const std::string_view next = skipAnyOf(*after, " \r\n\x1E,;");
  return next.empty() || next[0] == text[0] || skipAnyOf(*after, " \r,").starts_with('\n');
}

void sniffJson(const InputFile& file, const TextFormat* named, Sample sample, Dialect& dialect) {
  const std::string_view text = skipAnyOf(sample.bytes, kJsonSpaces);
  const char first = text.starts_with('[') ? firstElement(text.substr(1)) : '{';
  const bool has_arrays = text.starts_with('[') && ((first != '{' && first != ']') || !isOnlyValue(text));
  dialect.spelling.decimal_mark = '\0';
  if (named ? named->grammar == openJsonDocument : isDocument(file, text)) {
    dialect.format = &inputFormatNamed("JSON");
    sniffDocument(text, dialect);
  } else if (named ? named->grammar == openJsonCompactEachRow : has_arrays) {
    sniffArrays(file, named, text, dialect);
  } else {
    dialect.format = &inputFormatNamed("JSONEachRow");
  }
}
}  // namespace stoa
