// Finds each row's partition, peers and frame among sorted rows.
#pragma once
#include <span>
#include "common/vectors/sorting.h"

namespace stoa {
struct RowRange {
  UInt32 begin;
  UInt32 end;

  UInt32 size() const { return end - begin; }
  bool operator==(const RowRange&) const = default;
};
/// One for each row. Neither the beginnings nor the ends ever decrease.
using RowRanges = Buffer<RowRange>;

struct WindowFrame {
  enum class Unit : UInt8 { Rows, Range, Groups };
  static constexpr Int64 kUnbounded = INT64_MAX;

  Unit unit = Unit::Range;
  /// How many units after the current row the frame's first and last rows are; negative if before it.
  Int64 first = -kUnbounded;
  Int64 last = 0;

  bool operator==(const WindowFrame&) const = default;
};

/// Whole partitions in a window's order.
struct WindowRows {
  /// The keys are flat.
  WindowRows(size_t rows, std::span<const Vector> partition_by, std::span<const SortColumn> order_by);

  RowRanges frames(const WindowFrame& frame) const;
  /// The number of each row's group of peers within its partition, from 1.
  Buffer<UInt64> denseRanks() const;

  RowRanges partitions;
  RowRanges peers;  ///< The rows of the partition with the same ORDER BY keys.
  SortColumn first_key;
};
}  // namespace stoa
