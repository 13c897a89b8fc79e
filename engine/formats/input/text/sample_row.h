// A row of delimited text, split in order to judge a way of splitting it.
#pragma once
#include "engine/formats/input/dialect.h"

namespace stoa {
struct SampleRow {
  /// With its line end.
  std::string_view text;
  /// NULL is empty.
  std::vector<std::string> fields;
  size_t quoted_fields = 0;
  /// Some quoted field holds what makes a spreadsheet quote it.
  bool needs_quotes = false;
  /// Its quotes or escapes are wrong, so `fields` are only those before the fault.
  bool is_broken = false;
};

// The row that starts `text`, which is not empty and lies in a Buffer.
SampleRow sampleCsvRow(std::string_view text, FieldStyle style);
SampleRow sampleUnquotedRow(std::string_view text, FieldStyle style);
}  // namespace stoa
