// The one row order, shared by ORDER BY, top-N and the parts that inserts write.
#pragma once
#include <cstdint>
#include "common/vectors/vector.h"

namespace stoa {
/// By default NaN follows all numbers and NULL follows NaN, in both directions.
struct SortOrder {
  bool descending = false;
  bool nulls_first = false;
};

struct SortColumn {
  Vector values;
  SortOrder order;
};

/// The first `limit` of `rows` row numbers in sorted order. Stable.
Selection sortRows(std::span<const SortColumn> keys, size_t rows, size_t limit = SIZE_MAX);

/// Negative, zero or positive as a row of `left` sorts before, with or after a row of `right`, of the same type.
int compareRows(const Vector& left, size_t left_row, const Vector& right, size_t right_row, SortOrder order = {});
}  // namespace stoa
