// How one file is written, as far as the name of its format does not say.
#pragma once
#include <map>
#include <string>
#include <vector>
#include "common/types/data_type.h"

namespace stoa {
struct InputFormat;

enum class DateOrder : UInt8 { Unknown, DayFirst, MonthFirst };

/// How a column writes its values. What is unknown must be evident from each value.
struct Spelling {
  char decimal_mark = '\0';  ///< A point, a comma, or unknown.
  DateOrder date_order = DateOrder::Unknown;
};

struct FieldStyle {
  char separator = ',';
  char quote = '"';  ///< 0 if fields are never quoted, as in TabSeparated.
  bool backslashes = false;
};

struct Dialect {
  const InputFormat* format = nullptr;
  /// As iconv names it. Empty if the first bytes that are not ASCII are to decide.
  std::string encoding;
  /// Whether bytes in no known encoding are an error. Else they are stored as they are.
  bool needs_encoding = false;
  bool ends_lines_with_cr = false;
  /// Titles, and the header if `names` has it.
  size_t skipped_lines = 0;

  FieldStyle fields;
  /// Of the fields of a row. If there are none, the format's own rules find the columns.
  std::vector<std::string> names;
  bool may_have_header = true;
  /// Without its line end. Files that were joined repeat it.
  std::string header_line;
  /// Whether rows that are JSON arrays stand in one more array.
  bool rows_in_array = false;
  /// Of the elements of such rows, if the file names them.
  std::vector<std::string> element_names;

  /// The columns, if the file states their types.
  Schema declared;
  /// By column name; `spelling` is for the others.
  std::map<std::string, Spelling, std::less<>> spellings;
  Spelling spelling;

  /// The file is read only to find its types: rows are not counted, and a JSON row is one String.
  bool surveying = false;
  /// For people, such as "CSV, UTF-8, separator ';', header on line 4".
  std::string description;
  /// What else its first rows may have meant, for the report; or empty.
  std::string doubt;
};
}  // namespace stoa
