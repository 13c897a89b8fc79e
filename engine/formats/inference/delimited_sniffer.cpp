// Finds the titles and the header of delimited text and, for a table that exists, how its columns are spelled.
#include <algorithm>
#include "common/text/escaping.h"
#include "common/time/time_zone.h"
#include "engine/formats/inference/field_sniffer.h"
#include "engine/formats/inference/table_layout.h"
#include "engine/formats/input/text/delimited_header.h"
#include "engine/formats/input/text/filler_lines.h"

namespace stoa {
namespace {
using SampleRows = std::span<const SampleRow>;

constexpr size_t kLayoutRows = 200;

size_t countLines(std::string_view text) { return std::ranges::count(text, '\n'); }

/// Takes a first line such as `sep=;`, which is meant for Excel. 0 if there is none.
char takeSeparatorLine(std::string_view& text) {
  const std::string_view line = text.substr(0, text.find_first_of("\r\n"));
  if (line.size() != 5 || !line.starts_with("sep=") || text.find('\n') == std::string_view::npos) return '\0';
  text.remove_prefix(text.find('\n') + 1);
  return line.back();
}

std::string describe(FieldStyle style) {
  std::string text = ", separator " + quoteString(std::string(1, style.separator));
  if (style.quote == '\'') text += ", single quotes";
  if (style.quote != '\0' && style.backslashes) text += ", quotes escaped by backslashes";
  return text;
}

/// Without the nameless columns at the end that no row fills.
std::vector<std::string> namesOf(SampleRows table) {
  size_t width = 1;
  for (const SampleRow& row : table) width = std::max(width, usedWidth(row));
  return tidyNames(std::span(table[0].fields).first(std::min(width, table[0].fields.size())));
}

/// Whether the line has dashes for each of several names.
bool underlines(std::string_view line, const SampleRow& header, char separator) {
  size_t runs = 0;
  for (size_t at = 0; at < line.size(); ++at) runs += line[at] == '-' && (at == 0 || line[at - 1] != '-') ? 1 : 0;
  return runs > 1 && runs >= header.fields.size() - std::ranges::count(header.fields, "") && isRule(line, separator);
}

class DelimitedSniffer {
 public:
  DelimitedSniffer(const InputFile& file, const TextFormat* named, Sample sample, Dialect& dialect)
      : file_(file),
        named_(named),
        sample_(sample),
        dialect_(dialect),
        rows_(splitSample(sample, dialect.fields, kLayoutRows)),
        first_line_(dialect.skipped_lines + 1) {}

  void run() {
    if (rows_.empty()) return requireEmpty();
    const TableLayout layout(rows_, file_.options.input.hints.title_rows.empty());
    const bool is_first_row_right =
        file_.target && suitsTable(rows_[0]) && !namesTable(SampleRows(rows_).subspan(layout.firstRow()));
    const std::optional<size_t> stated = statedHeader();
    const SampleRows table = SampleRows(rows_).subspan(is_first_row_right || stated == 0 ? 0 : layout.firstRow());
    const size_t header_rows = std::min(stated ? *stated : guessHeader(layout, table), table.size());
    if (table[0].is_broken && !file_.target) {  // Its fault is reported when it is read.
      dialect_.names = tidyNames(std::vector<std::string>(table[0].fields.size() + 1));
    } else if (header_rows > 0 && !table[0].is_broken) {
      useHeader(table, header_rows);
    } else {
      dialect_.description += ", no header";
      dialect_.may_have_header = stated != 0;
      if (!file_.target) dialect_.names = tidyNames(std::vector<std::string>(table[0].fields.size()));
    }
    if (!stated) dialect_.doubt = findDoubt(layout, header_rows);
    if (file_.target) findSpellings(table.subspan(header_rows));
  }

 private:
  size_t lineOf(const SampleRow& row) const {
    return first_line_ + countLines({sample_.bytes.begin(), row.text.begin()});
  }

  void requireEmpty() const {
    if (sample_.is_whole_file || file_.target) return;
    throw Error(ErrorCode::CANNOT_EXTRACT_TABLE_STRUCTURE, "{}: no row ends within {} KiB. Is a quote left open?",
                file_.describe(fmt::format("line {}", first_line_)), kSampleBytes >> 10);
  }

  bool suitsTable(const SampleRow& row) const {
    const size_t columns = file_.target->columns.size();
    return (row.fields.size() >= columns && usedWidth(row) <= columns) || namesTable({&row, 1});
  }

  bool namesTable(SampleRows table) const {
    const Schema& columns = file_.target->columns;
    return namesColumns(namesOf(table), columns) ||
           namesColumns(std::span(table[0].fields).first(usedWidth(table[0])), columns);
  }

  std::optional<size_t> statedHeader() const {
    const InputOptions& input = file_.options.input;
    const bool detects = dialect_.fields.quote == '\0' ? input.tsv_detect_header : input.csv_detect_header;
    const std::optional<size_t> stated = statedHeaderRows(file_, named_);
    return stated || detects ? stated : 0;
  }

  size_t guessHeader(const TableLayout& layout, SampleRows table) const {
    const bool is_under_titles = table.size() < rows_.size();
    if (file_.target ? !is_under_titles && !namesTable(table) : !layout.hasHeader()) return 0;
    if (table.size() > 1 && statesTypes(table)) return 2;
    if (file_.target || !layout.hasSecondHeader()) return 1;
    throw Error(
        ErrorCode::INCORRECT_DATA,
        "{}: the row {} looks like a second row of the header, such as one of units. Say --header 2 to leave it "
        "out, or --header 1 if it is data",
        file_.describe(fmt::format("line {}", lineOf(table[1]))), quoteExcerpt(table[1].text));
  }

  /// A row that is as likely to be data as part of a header is loaded, but not in silence.
  const char* findDoubt(const TableLayout& layout, size_t header_rows) const {
    if (header_rows == 0 && layout.hasHeader() && file_.target && file_.options.input.hints.title_rows.empty()) {
      return "its first row does not name the table's columns, and was read as data. If it is a header, correct its "
             "names, or say --title-rows 1 to leave it out";
    }
    if (header_rows != 1 || !layout.hasDoubtfulFirstRow()) return "";
    return "the row under its header has no number or date, but was read as data. If it holds units, say --header 2 "
           "to leave it out";
  }

  bool statesTypes(SampleRows table) const {
    const Schema declared = declaredColumns(table[0].fields, table[1].fields);
    if (!file_.target || declared.empty()) return !declared.empty();
    const ColumnMatcher matcher(file_.target->columns);
    return std::ranges::all_of(declared, [&](const NamedType& stated) {
      const std::optional<size_t> column = matcher.find(stated.name);
      return !column || file_.target->columns[*column].type.plain() == stated.type.plain();
    });
  }

  void useHeader(SampleRows table, size_t header_rows) {
    const size_t line = lineOf(table[0]);
    dialect_.description += fmt::format(", header on line {}", line);
    if (table.size() < rows_.size()) dialect_.description += " under titles";
    // That format's reader compares the types with the table's.
    if (file_.target && named_ && named_->header == HeaderRows::NamesAndTypes) {
      dialect_.skipped_lines = line - 1;
      return;
    }
    const SampleRow& last = table[header_rows - 1];
    dialect_.skipped_lines = lineOf(last) + countLines(last.text.substr(0, last.text.size() - 1));
    dialect_.names = namesOf(table);
    const std::string_view below(last.text.end(), sample_.bytes.end());
    if (underlines(below.substr(0, below.find('\n')), table[0], dialect_.fields.separator)) {
      ++dialect_.skipped_lines;
      dialect_.description += " with dashes under it";
    }
    dialect_.header_line = table[0].text.substr(0, table[0].text.find_last_not_of("\r\n") + 1);
    if (header_rows == 2) dialect_.declared = declaredColumns(dialect_.names, last.fields);
  }

  /// The table's column for each field, where that holds numbers or times.
  std::vector<const NamedType*> spelledColumns() const {
    const Schema& columns = file_.target->columns;
    const ColumnMatcher matcher(columns);
    std::vector<const NamedType*> spelled;
    for (size_t field = 0; field < (dialect_.names.empty() ? columns.size() : dialect_.names.size()); ++field) {
      const std::optional<size_t> column = dialect_.names.empty() ? field : matcher.find(dialect_.names[field]);
      const DataType type = column ? columns[*column].type : TypeId::String;
      spelled.push_back(type.isNumber() || type.isDecimal() || type.isDateOrTime() ? &columns[*column] : nullptr);
    }
    return spelled;
  }

  static void observe(SampleRows rows, std::span<const NamedType* const> columns, std::span<Evidence> evidence) {
    for (const SampleRow& row : rows) {
      for (size_t field = 0; field < std::min(columns.size(), row.fields.size()); ++field) {
        // A value that is plainly bad says nothing about the others.
        if (Evidence one; columns[field] && one.observe(row.fields[field], TimeZone::utc()) != Evidence::Kind::Text) {
          evidence[field].merge(one);
        }
      }
    }
  }

  void findSpellings(SampleRows body) {
    const std::vector<const NamedType*> columns = spelledColumns();
    std::vector<Evidence> evidence(columns.size());
    observe(body, columns, evidence);
    if (!body.empty() && std::ranges::any_of(evidence, &Evidence::isAmbiguous)) {
      const Sample rest{{body.back().text.end(), sample_.bytes.end()}, sample_.is_whole_file};
      observe(splitSample(rest, dialect_.fields, SIZE_MAX), columns, evidence);
    }
    std::vector<const Evidence*> all;
    for (const Evidence& column : evidence) all.push_back(&column);
    const std::vector<Spelling> spellings = chooseSpellings(all, file_.options.input.hints);
    for (size_t field = 0; field < columns.size(); ++field) {
      if (!columns[field]) continue;
      Spelling& spelling = dialect_.spellings[columns[field]->name] = spellings[field];
      // Once 1.234 has been read as a fraction, a later 1,5 must be refused.
      const bool has_fractions = evidence[field].hasAmbiguousPoint() && !columns[field]->type.isInteger();
      if (spelling.decimal_mark == '\0' && has_fractions) spelling.decimal_mark = '.';
    }
    dialect_.description += describeSpellings(spellings);
  }

  const InputFile& file_;
  const TextFormat* const named_;
  const Sample sample_;
  Dialect& dialect_;
  const std::vector<SampleRow> rows_;
  const size_t first_line_;
};
}  // namespace

void sniffDelimited(const InputFile& file, const TextFormat* format, bool is_named, Sample sample, Dialect& dialect) {
  const char separator = takeSeparatorLine(sample.bytes);
  if (separator != '\0') ++dialect.skipped_lines;
  const FieldStyle style = dialect.fields = sniffFieldStyle(file, format, is_named, separator, sample);
  const char* grammar = style.quote != '\0' ? "CSV" : style.backslashes ? "TabSeparated" : "TabSeparatedRaw";
  const bool has_types = is_named && format->header == HeaderRows::NamesAndTypes;
  dialect.format = &inputFormatNamed(fmt::format("{}{}", grammar, has_types ? "WithNamesAndTypes" : ""));
  dialect.description = describe(style);
  DelimitedSniffer(file, is_named ? format : nullptr, sample, dialect).run();
}
}  // namespace stoa
