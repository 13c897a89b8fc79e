// An error at a place in the text of an input format.
#pragma once
#include "common/error.h"

namespace stoa {
/// Parsers throw it with a pointer, and the text reader turns that into a file and a line.
class TextError : public Error {
 public:
  TextError(const char* position, const Error& cause, std::string column = {})
      : Error(cause), position_(position), column_(std::move(column)) {}

  const char* position() const { return position_; }
  /// Empty if the fault lies in no one column.
  const std::string& column() const { return column_; }

 private:
  const char* position_;
  std::string column_;
};
}  // namespace stoa
