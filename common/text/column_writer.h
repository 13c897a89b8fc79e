// Turns values of any type into text.
#pragma once
#include "common/text/text_buffer.h"
#include "common/text/text_options.h"
#include "common/types/data_type.h"
#include "common/vectors/vector.h"

namespace stoa {
enum class TextStyle : UInt8 {
  Plain,    ///< As toString() and Pretty give it: strings as they are.
  Raw,      ///< Plain, with NULL as in TabSeparated.
  Escaped,  ///< A field of TabSeparated.
  Quoted,   ///< A SQL literal.
  Csv,
  Json,          ///< Bytes that are not UTF-8 pass through.
  IndentedJson,  ///< Nested values spread over lines, as in a row of the JSON format.
  JsonString,    ///< Plain, inside a JSON string.
};

/// Writes the rows of one vector, which it keeps alive. For one thread at a time.
class ColumnWriter {
 public:
  virtual ~ColumnWriter() = default;
  virtual void write(size_t row, TextBuffer& out) const = 0;
};

/// `column` may have any encoding.
std::unique_ptr<ColumnWriter> makeColumnWriter(const DataType& type, const Vector& column, TextStyle style,
                                               const TextOptions& options);

/// One value's text. Too slow for per-row work.
std::string formatValue(const DataType& type, const Value& value, TextStyle style, const TextOptions& options = {});
}  // namespace stoa
