// Whatever could have been a row is noted when it is left out.
#include "engine/formats/input/text/filler_lines.h"
#include <algorithm>
#include "common/text/ascii.h"
#include "common/text/text_cursor.h"
#include "engine/formats/input/dialect.h"
#include "engine/formats/input/import_notes.h"
#include "engine/formats/input/text/text_decoder.h"

namespace stoa {
namespace {
constexpr size_t kNotFound = std::string_view::npos;
constexpr std::string_view kTotalsLabels[] = {"total", "totals", "grand total", "sum", "summe", "gesamt", "totaal"};

void note(const InputFile& file, const std::string& text) {
  if (file.notes) file.notes->add(file.name, text);
}

bool startsWithLineEnd(std::string_view text) { return text.empty() || text[0] == '\n' || text[0] == '\r'; }

/// The length of `(12 rows)` or `(1 row affected)`, with which SQL shells end a result, or of the end mark of
/// PostgreSQL's COPY. 0 if `text` starts with neither.
size_t measureTrailer(std::string_view text) {
  if (text.starts_with("\\.")) return 2;
  TextCursor cursor(text);
  if (!cursor.skip('(') || cursor.takeWhile(isAsciiDigit).empty() || !cursor.skipWord(" row")) return 0;
  cursor.skip('s');
  cursor.skipWord(" affected");
  return cursor.skip(')') ? text.size() - cursor.rest().size() : 0;
}

void noteTotals(std::string_view text, const InputFile& file) {
  const FieldStyle style = file.dialect->fields;
  std::string_view line = text.substr(0, text.find_last_not_of("\r\n") + 1);
  line.remove_prefix(line.rfind('\n') + 1);
  line.remove_prefix(std::min(line.find_first_not_of(std::string{style.separator, '"'}), line.size()));
  if (isTotalsLabel(line.substr(0, line.find_first_of(std::string{style.separator, '"'})))) {
    note(file, "its last row looks like a row of totals, but was read like any other");
  }
}
}  // namespace

bool isTotalsLabel(std::string_view text) {
  if (text.ends_with(':')) text.remove_suffix(1);
  return std::ranges::any_of(kTotalsLabels, [&](std::string_view label) { return equalsIgnoringCase(text, label); });
}

bool isRule(std::string_view line, char separator) {
  return line.find("---") != kNotFound && line.find_first_not_of(std::string("-+: \r\n") + separator) == kNotFound;
}

const char* skipFiller(std::string_view text, const InputFile& file) {
  const Dialect& dialect = *file.dialect;
  const std::string_view blanks = dialect.fields.separator == '\t' ? " " : dialect.fields.separator == ' ' ? "" : " \t";
  while (!text.empty()) {
    std::string_view rest = text.substr(text.starts_with(kByteOrderMark) ? kByteOrderMark.size() : 0);
    const bool is_header = !dialect.header_line.empty() && rest.starts_with(dialect.header_line);
    rest.remove_prefix(is_header ? dialect.header_line.size() : std::min(rest.find_first_not_of(blanks), rest.size()));
    const size_t trailer = measureTrailer(rest);
    if (!startsWithLineEnd(rest.substr(trailer))) break;
    if (trailer > 0) note(file, "the line with which a database ends its rows was left out");
    rest.remove_prefix(trailer);
    if (is_header) note(file, "its header comes again among the rows, and was left out there too");
    text = rest.substr(std::min(rest.find_first_not_of("\r\n"), rest.size()));
  }
  return text.begin();
}

std::string_view withoutEmptyRows(std::string_view rows, const Dialect& dialect) {
  if (dialect.header_line.empty()) return rows;
  const size_t last = rows.find_last_not_of(std::string{dialect.fields.separator, ' ', '\r', '\n'});
  if (last == kNotFound) return rows.substr(0, 0);
  const bool may_escape_line_end = dialect.fields.backslashes && rows[last] == '\\';
  return may_escape_line_end ? rows : rows.substr(0, std::min(rows.find('\n', last), rows.size() - 1) + 1);
}

std::string_view withoutLastFiller(std::string_view text, const InputFile& file) {
  constexpr char kDosEndOfFile = '\x1A';
  if (file.dialect->header_line.empty()) return text;
  if (text.ends_with(kDosEndOfFile)) text.remove_suffix(1);
  const std::string_view rows = withoutEmptyRows(text, *file.dialect);
  if (text.find(file.dialect->fields.separator, rows.size()) != kNotFound)
    note(file, "the empty rows at its end were left out");
  noteTotals(rows, file);
  return rows;
}
}  // namespace stoa
