#include "engine/operators/windows/frames.h"
#include <algorithm>
#include <cmath>
#include <type_traits>
#include "common/scheduler/task_group.h"

namespace stoa {
namespace {
/// Marks the rows where `key` differs from the row before.
void markChanges(const Vector& key, Buffer<UInt8>& starts) {
  checkCancelled();
  if (isInteger(key.type()) && !key.mayHaveNulls()) {
    return dispatchWidth(widthOf(key.type()), [&]<class T> {
      const T* values = key.data<T>();
      for (size_t row = 1; row < key.size(); ++row) starts[row] |= values[row] != values[row - 1];
    });
  }
  for (size_t row = 1; row < key.size(); ++row) starts[row] = starts[row] || compareRows(key, row - 1, key, row) != 0;
}

RowRanges rangesBetween(const Buffer<UInt8>& starts) {
  RowRanges ranges(starts.size());
  for (UInt32 begin = 0, end = 1; end <= starts.size(); ++end) {
    if (end < starts.size() && !starts[end]) continue;
    std::fill(ranges.begin() + begin, ranges.begin() + end, RowRange{begin, end});
    begin = end;
  }
  return ranges;
}

/// The `edge` of each row's frame where it lies at a distance in the values of `key`. NULL and NaN are at no distance
/// from any number, so their frames reach just to their peers.
template <class T>
void findByValue(const WindowRows& rows, const SortColumn& key, Int64 offset, UInt32 RowRange::* edge,
                 RowRanges& frames) {
  using Position = std::conditional_t<std::is_floating_point_v<T>, T, Int128>;
  const T* values = key.values.data<T>();
  const auto position = [&](size_t row) {
    return static_cast<Position>(values[row]) * (key.order.descending ? -1 : 1);
  };
  const auto is_number = [&](size_t row) { return !key.values.isNull(row) && !std::isnan(values[row]); };
  const auto stands_before = [&](size_t row, Position limit) {
    if (!is_number(row)) return key.order.nulls_first;
    return edge == &RowRange::end ? position(row) <= limit : position(row) < limit;
  };
  UInt32 found = 0;
  for (size_t row = 0; row < frames.size(); ++row) {
    if (!is_number(row)) {
      frames[row].*edge = rows.peers[row].*edge;
      continue;
    }
    const Position limit = position(row) + static_cast<Position>(offset);
    found = std::max(found, rows.partitions[row].begin);
    while (found < rows.partitions[row].end && stands_before(found, limit)) ++found;
    frames[row].*edge = found;
  }
}

void findEdge(const WindowRows& rows, WindowFrame::Unit unit, Int64 offset, UInt32 RowRange::* edge,
              RowRanges& frames) {
  if (std::abs(offset) == WindowFrame::kUnbounded) {
    for (size_t row = 0; row < frames.size(); ++row) frames[row].*edge = rows.partitions[row].*edge;
  } else if (unit == WindowFrame::Unit::Rows) {
    const Int64 shift = offset + (edge == &RowRange::end ? 1 : 0);
    for (UInt32 row = 0; row < frames.size(); ++row) {
      frames[row].*edge = std::clamp<Int64>(row + shift, rows.partitions[row].begin, rows.partitions[row].end);
    }
  } else if (offset == 0) {
    for (size_t row = 0; row < frames.size(); ++row) frames[row].*edge = rows.peers[row].*edge;
  } else {
    const SortColumn key =
        unit == WindowFrame::Unit::Groups ? SortColumn{Vector::flat(rows.denseRanks())} : rows.first_key;
    dispatchNumber(key.values.type(), [&]<class T> { findByValue<T>(rows, key, offset, edge, frames); });
  }
}
}  // namespace

WindowRows::WindowRows(size_t rows, std::span<const Vector> partition_by, std::span<const SortColumn> order_by) {
  Buffer<UInt8> starts(rows, 0);
  for (const Vector& key : partition_by) markChanges(key, starts);
  partitions = rangesBetween(starts);
  for (const SortColumn& key : order_by) markChanges(key.values, starts);
  peers = rangesBetween(starts);
  if (!order_by.empty()) first_key = order_by[0];
}

RowRanges WindowRows::frames(const WindowFrame& frame) const {
  RowRanges found(peers.size());
  findEdge(*this, frame.unit, frame.first, &RowRange::begin, found);
  findEdge(*this, frame.unit, frame.last, &RowRange::end, found);
  return found;
}

Buffer<UInt64> WindowRows::denseRanks() const {
  Buffer<UInt64> ranks(peers.size());
  for (size_t row = 0; row < ranks.size(); ++row) {
    ranks[row] = row == partitions[row].begin ? 1 : ranks[row - 1] + (row == peers[row].begin ? 1 : 0);
  }
  return ranks;
}
}  // namespace stoa
