// Converts a Parquet column's values to the type of the table's column.
#pragma once
#include <optional>
#include "common/text/text_options.h"
#include "common/types/data_type.h"
#include "engine/formats/input/parquet/parquet_file.h"

namespace stoa {
struct Converted {
  /// No vector if there is a `bad_row`.
  Vector values;
  /// The first row whose value the type cannot hold.
  std::optional<size_t> bad_row;
};

/// Nothing is wrapped or clamped, and no fraction is lost to an integer. Timestamps lose what is finer than the type.
/// A number is a Date's day or a DateTime's Unix time. A NULL that the type cannot hold is its default.
Converted convertParquet(const ParquetColumn& column, const ParquetValues& stored, const DataType& type,
                         const TextOptions& options);

/// One value, as a String column would get it.
std::string parquetValueText(const ParquetColumn& column, const Vector& values, size_t row);
}  // namespace stoa
