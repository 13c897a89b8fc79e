// Turns text into values of any type.
#pragma once
#include <optional>
#include "common/text/text_options.h"
#include "common/types/data_type.h"
#include "common/vectors/vector.h"

namespace stoa {
/// Builds one column from fields of text, by the rules of scalar_parsing.h.
class ColumnParser {
 public:
  virtual ~ColumnParser() = default;
  /// Adds the value that all of `text` spells, or adds nothing and returns false. The caller has removed its format's
  /// quotes and escapes, and knows its own spelling of NULL. A string is copied as it is. Arrays, tuples and maps are
  /// written as in SQL: `[(1,'a'),(2,NULL)]`.
  virtual bool append(std::string_view text) = 0;
  /// Adds NULL if the type is Nullable, else zero or empty.
  virtual void appendDefault() = 0;
  virtual size_t size() const = 0;
  /// The rows so far, as a flat vector. The parser is then empty, and can be used again.
  virtual Vector finish() = 0;
};

std::unique_ptr<ColumnParser> makeColumnParser(const DataType& type, const TextOptions& options);

/// One value, as ColumnParser::append() reads it. Too slow for per-row work.
std::optional<Value> parseValue(const DataType& type, std::string_view text, const TextOptions& options = {});

/// ClickHouse's code for text that is no value of `type`.
ErrorCode parseErrorCode(const DataType& type, std::string_view text);
}  // namespace stoa
