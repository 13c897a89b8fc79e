// What a Parquet footer records about the values of one column in one row group.
#pragma once
#include <optional>
#include "common/types/data_type.h"
#include "storage/part/column_bounds.h"

namespace stoa {
struct ColumnStatistics {
  /// The lowest and the highest value, in the plain encoding and with no length before them.
  std::optional<std::pair<std::string, std::string>> extremes;
  /// They are byte arrays, so a Decimal has its highest byte first.
  bool are_bytes = false;
  bool may_have_nulls = true;
  bool has_only_nulls = false;
};

/// The bounds that a column of type `stored` has once it is read as `wanted`; nothing if they cannot be known.
std::optional<ColumnBounds> boundsOf(const ColumnStatistics& statistics, const DataType& stored,
                                     const DataType& wanted);
}  // namespace stoa
