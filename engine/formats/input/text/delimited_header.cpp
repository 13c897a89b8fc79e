// Works out from the first rows of a CSV or TabSeparated file which column each field goes to.
#include "engine/formats/input/text/delimited_header.h"
#include <algorithm>
#include <set>
#include "common/text/ascii.h"
#include "common/text/escaping.h"
#include "common/types/type_parser.h"
#include "engine/formats/input/dialect.h"

namespace stoa {
namespace {
/// How many different columns the fields name. A lone field is more likely a value than a name in another case.
size_t countNamed(std::span<const std::string> fields, const ColumnMatcher& matcher) {
  std::set<size_t> named;
  for (const std::string& field : fields) {
    if (const auto column = fields.size() == 1 ? matcher.findExactly(field) : matcher.find(field)) {
      named.insert(*column);
    }
  }
  return named.size();
}

bool startsWithLetter(const std::string& field) { return isAsciiLetter(field[0]); }

/// Many fields are names, so loading the row would be as risky as dropping it.
void refuseDoubtfulHeader(std::span<const std::string> fields, const ColumnMatcher& matcher) {
  for (const std::string& field : fields) {
    if (matcher.find(field)) continue;
    throw Error(ErrorCode::INCORRECT_DATA,
                "the row looks like a header, but the table has no column {}. Correct the name, or use a WithNames "
                "format; if the row is data, set input_format_csv_detect_header=0 or input_format_tsv_detect_header=0",
                quoteExcerpt(field));
  }
}

bool namesType(std::string_view text, const DataType& type) {
  try {
    const DataType named = parseDataType(text);
    return named.id() == type.id() && named.isNullable() == type.isNullable();
  } catch (const Error&) {
    return false;
  }
}
}  // namespace

bool namesColumns(std::span<const std::string> fields, const Schema& columns) {
  const size_t named = countNamed(fields, ColumnMatcher(columns));
  return named > 0 && (named == columns.size() || named == fields.size());
}

DelimitedHeader::DelimitedHeader(const InputFile& file, HeaderRows expected)
    : file_(file), expected_(expected), next_(expected == HeaderRows::None ? Row::Data : Row::Names) {
  for (size_t column = 0; column < file.target->columns.size(); ++column) layout_.columns.emplace_back(column);
  if (!file.dialect) return;
  if (!file.dialect->may_have_header) next_ = Row::Data;
  if (file.dialect->names.empty()) return;
  try {
    useNames(file.dialect->names);
  } catch (const Error& error) {
    const size_t line = std::max<size_t>(file.dialect->skipped_lines, 1);
    throw Error(error.code(), "{}: {}", file.describe(fmt::format("line {}", line)), error.message());
  }
}

void DelimitedHeader::useNames(std::span<const std::string> names) {
  const Schema& columns = file_.target->columns;
  next_ = Row::Data;
  layout_ = {ColumnMatcher(columns).matchAll(names, file_.options.input.skip_unknown_fields)};
  for (size_t column = 0; column < columns.size(); ++column) {
    if (std::count(layout_.columns.begin(), layout_.columns.end(), column) == 0) layout_.omitted.push_back(column);
  }
}

bool DelimitedHeader::accept(std::span<const std::string> fields) {
  if (std::exchange(next_, Row::Data) == Row::Types) return acceptTypes(fields);
  if (!acceptNames(fields)) return false;
  if (expected_ != HeaderRows::Names) next_ = Row::Types;
  return true;
}

bool DelimitedHeader::acceptNames(std::span<const std::string> fields) {
  const Schema& columns = file_.target->columns;
  if (fields.size() > 1 && fields.back().empty()) fields = fields.first(fields.size() - 1);  // A closing delimiter.
  if (expected_ == HeaderRows::Detect && !namesColumns(fields, columns)) {
    const ColumnMatcher matcher(columns);
    const size_t named = countNamed(fields, matcher);
    const bool is_half_enough = file_.dialect && std::ranges::all_of(fields, startsWithLetter);
    if (2 * named + (is_half_enough ? 1 : 0) > fields.size()) refuseDoubtfulHeader(fields, matcher);
    return false;
  }
  useNames(fields);
  return true;
}

bool DelimitedHeader::acceptTypes(std::span<const std::string> fields) const {
  for (size_t field = 0; field < layout_.columns.size(); ++field) {
    const std::optional<size_t> column = layout_.columns[field];
    if (!column) continue;
    const auto& [name, type] = file_.target->columns[*column];
    const std::string_view given = field < fields.size() ? std::string_view(fields[field]) : "";
    if (expected_ == HeaderRows::Detect) {
      if (given != type.name()) return false;
    } else if (!namesType(given, type)) {
      throw Error(ErrorCode::INCORRECT_DATA, "the type of column {} is {}, but the header says {}", quoteString(name),
                  type.name(), quoteExcerpt(given));
    }
  }
  return true;
}
}  // namespace stoa
