// A reading wins by suiting the table, then by giving rows of one length, then by giving more columns of values.
#include "engine/formats/inference/field_sniffer.h"
#include <algorithm>
#include <tuple>
#include "common/text/ascii.h"
#include "common/text/escaping.h"
#include "engine/formats/inference/table_layout.h"
#include "engine/formats/input/text/delimited_header.h"
#include "engine/formats/input/text/filler_lines.h"

namespace stoa {
namespace {
constexpr size_t kNotFound = std::string_view::npos;
constexpr size_t kJudgedRows = 200;
/// Between equals, the earlier wins: a comma is the likeliest to stand inside values.
constexpr std::string_view kSeparators = "\t;|\x01,";

struct Reading {
  Reading(Sample sample, FieldStyle field_style) : style(field_style), rows(splitSample(sample, style, kJudgedRows)) {}

  bool isBroken() const { return std::ranges::any_of(rows, &SampleRow::is_broken); }
  size_t rowsWithQuotes() const {
    return std::ranges::count_if(rows, [](const SampleRow& row) { return row.quoted_fields > 0; });
  }
  bool hasLineBreaks() const {
    return std::ranges::any_of(rows, [](const SampleRow& row) { return row.text.find('\n') < row.text.size() - 1; });
  }
  bool hasOneWidth() const {
    return std::ranges::all_of(rows, [&](const SampleRow& row) { return row.fields.size() == rows[0].fields.size(); });
  }
  bool quotesFirstRow() const { return !rows.empty() && rows[0].quoted_fields == rows[0].fields.size(); }

  FieldStyle style;
  std::vector<SampleRow> rows;
};

char hintedCharacter(const std::string& hint, std::string_view what) {
  if (hint == "\\t" || equalsIgnoringCase(hint, "tab")) return '\t';
  if (hint.size() == 1 && std::string_view("\r\n\\").find(hint[0]) == kNotFound) return hint[0];
  throw Error(ErrorCode::BAD_ARGUMENTS, "The {} must be one character, and no line end or backslash, not {}", what,
              quoteExcerpt(hint));
}

/// Whether a field starts like C:\new, in text that has no doubled backslash or NULL to show that it is escaped.
bool hasWindowsPaths(std::string_view text) {
  for (size_t colon = 1; (colon = text.find(":\\", colon + 1)) != kNotFound;) {
    const bool is_drive = text[colon - 1] >= 'C' && text[colon - 1] <= 'H';
    if (is_drive && (text[colon - 2] == '\t' || text[colon - 2] == '\n')) {
      return text.find("\\\\") == kNotFound && text.find("\\N") == kNotFound;
    }
  }
  return false;
}

/// Whether every backslash starts an escape that a program would write. Those of C:\Users do not.
bool hasOnlyEscapes(std::string_view text) {
  for (size_t at = 0; (at = text.find('\\', at)) < text.size() - 1 && at != kNotFound; at += 2) {
    const bool is_hex = text[at + 1] == 'x' && at + 2 < text.size() && hexDigitValue(text[at + 2]) >= 0;
    const bool is_end_mark = text[at + 1] == '.' && at > 0 && text[at - 1] == '\n';  // Of PostgreSQL's COPY.
    if (!is_hex && !is_end_mark && std::string_view("abefnrtv0N'\"\\\n\t").find(text[at + 1]) == kNotFound)
      return false;
  }
  return !hasWindowsPaths(text);
}

/// Spreadsheets quote as in CSV, databases escape, and other programs do neither.
Reading readTabs(Sample sample, bool has_table) {
  Reading quoted(sample, {'\t'});
  const bool is_needed = quoted.quotesFirstRow() || std::ranges::any_of(quoted.rows, &SampleRow::needs_quotes);
  const bool has_escapes = sample.bytes.find('\\') != kNotFound && hasOnlyEscapes(sample.bytes);
  if (!quoted.isBroken() && !has_escapes && quoted.rowsWithQuotes() > 0 && (is_needed || !has_table) &&
      std::ranges::none_of(splitSample(sample, quoted.style, SIZE_MAX), &SampleRow::is_broken)) {
    return quoted;
  }
  return {sample, {'\t', '\0', hasOnlyEscapes(sample.bytes)}};
}

Reading readQuoted(Sample sample, char separator, bool has_table) {
  Reading plain(sample, {separator});
  const auto is_broken = [&](FieldStyle style) {
    return std::ranges::any_of(splitSample(sample, style, SIZE_MAX), &SampleRow::is_broken);
  };
  if (sample.bytes.find("\\\"") != kNotFound && is_broken(plain.style) && !is_broken({separator, '"', true})) {
    return {sample, {separator, '"', true}};
  }
  if (plain.rowsWithQuotes() > 0 || sample.bytes.find('\'') == kNotFound) return plain;
  Reading single(sample, {separator, '\''});
  // Apostrophes, as in 'tis and dogs', must not swallow the rows between them.
  if (single.hasLineBreaks() && plain.hasOneWidth() && !single.quotesFirstRow()) return plain;
  const bool is_needed = single.quotesFirstRow() || std::ranges::any_of(single.rows, &SampleRow::needs_quotes);
  const bool is_usual = !has_table && 2 * single.rowsWithQuotes() >= single.rows.size();
  return !single.isBroken() && (is_needed || is_usual) ? single : plain;
}

Reading readWith(const InputFile& file, const TextFormat* named, char separator, Sample sample) {
  const std::string& quote = file.options.input.hints.quote;
  if (equalsIgnoringCase(quote, "none")) return {sample, {separator, '\0'}};
  if (!quote.empty()) return {sample, {separator, hintedCharacter(quote, "quote, unless it is none,")}};
  if (named && named->grammar != openCsv) return {sample, {separator, '\0', named->grammar == openTabSeparated}};
  const bool has_table = file.target != nullptr;
  return separator == '\t' && !named ? readTabs(sample, has_table) : readQuoted(sample, separator, has_table);
}

/// Nothing if the separator does not make a table.
std::optional<std::tuple<bool, bool, double, size_t>> judge(const InputFile& file, const Reading& reading,
                                                            bool is_usual) {
  constexpr double kCostOfTitles = 0.001;
  if (reading.rows.empty()) return std::nullopt;
  const TableLayout layout(reading.rows, true);
  const SampleRow& first = reading.rows[layout.firstRow()];
  bool suits = false;
  if (file.target) {
    const Schema& columns = file.target->columns;
    const std::span names(first.fields.data(), usedWidth(first));
    suits = (layout.width() == columns.size() && first.fields.size() == columns.size()) || namesColumns(names, columns);
  }
  const bool is_table = layout.width() > 1 && layout.regularity() >= 0.5 && reading.rows.size() > 2;
  if (!suits && !is_table && first.fields.size() < 2) return std::nullopt;
  const double regularity = layout.width() > 1 || suits ? layout.regularity() : 0;
  return {{suits, suits && is_usual && layout.firstRow() == 0, regularity - (layout.firstRow() > 0 ? kCostOfTitles : 0),
           layout.typedColumns()}};
}

/// Spaces stand inside so many values that they count only between a full header and rows with values.
bool isSpacedTable(const InputFile& file, const Reading& reading) {
  if (reading.rows.size() < 3 || reading.rows[0].fields.size() < 2 || reading.isBroken() || !reading.hasOneWidth()) {
    return false;
  }
  const std::vector<std::string>& names = reading.rows[0].fields;
  if (file.target) return namesColumns(names, file.target->columns) && file.target->columns.size() > 1;
  const TableLayout layout(reading.rows, false);
  return names.size() > 2 && layout.hasHeader() && layout.typedColumns() > 1 && std::ranges::count(names, "") == 0;
}
}  // namespace

std::vector<SampleRow> splitSample(Sample sample, FieldStyle style, size_t max_rows) {
  std::vector<SampleRow> rows;
  for (std::string_view text = sample.bytes; !text.empty() && rows.size() < max_rows;) {
    if (text.starts_with("\xEF\xBB\xBF") && text.size() > 3) text.remove_prefix(3);  // Of a file that was appended.
    SampleRow row = style.quote == '\0' ? sampleUnquotedRow(text, style) : sampleCsvRow(text, style);
    text.remove_prefix(row.text.size());
    const bool is_cut = text.empty() || (row.is_broken && style.quote != '\0' && text.find(style.quote) == kNotFound);
    if (is_cut && !sample.is_whole_file) break;
    if (!rows.empty() && isRule(row.text, style.separator)) continue;
    if (row.is_broken || (usedWidth(row) > 0 && row.text.find_first_not_of(" \t\r\n") != kNotFound))
      rows.push_back(std::move(row));
  }
  return rows;
}

FieldStyle sniffFieldStyle(const InputFile& file, const TextFormat* format, bool is_named, char separator,
                           Sample sample) {
  const TextFormat* named = is_named ? format : nullptr;
  const char usual = format && format->grammar != openCsv ? '\t' : file.options.text.csv_delimiter;
  if (const std::string& hint = file.options.input.hints.separator; !hint.empty()) {
    separator = hintedCharacter(hint, "separator");
  } else if (usual != ',' && (named || usual != '\t')) {
    separator = usual;
  }
  if (separator != '\0') return readWith(file, named, separator, sample).style;

  const Reading fallback = readWith(file, named, usual, sample);
  FieldStyle best = fallback.style;
  decltype(judge(file, fallback, true)) best_score;
  for (const char candidate : kSeparators) {
    if (candidate != usual && sample.bytes.find(candidate) == kNotFound) continue;
    const Reading reading = candidate == usual ? fallback : readWith(file, named, candidate, sample);
    if (const auto score = judge(file, reading, candidate == usual); score > best_score) {
      best = reading.style;
      best_score = score;
    }
  }
  if (!best_score && !named && isSpacedTable(file, {sample, {' '}})) return {' '};
  return best;
}
}  // namespace stoa
