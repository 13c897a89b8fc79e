#include "engine/scan/key_order.h"
#include <algorithm>
#include "common/bisect.h"
#include "common/vectors/sorting.h"
#include "common/vectors/vector_ops.h"
#include "engine/catalog/merge_tree_view.h"
#include "engine/catalog/suitable_parts.h"
#include "storage/part/part_reader.h"

namespace stoa {
namespace {
/// Planning reads the footer of each, and every block is compared with them all.
constexpr size_t kMaxParts = 128;

using Keys = std::span<const Vector>;

/// By the columns that both have.
bool isBefore(Keys left, size_t left_row, Keys right, size_t right_row) {
  for (size_t i = 0; i < std::min(left.size(), right.size()); ++i) {
    if (const int sign = compareRows(left[i], left_row, right[i], right_row)) return sign < 0;
  }
  return false;
}
}  // namespace

std::shared_ptr<const KeyOrder> KeyOrder::of(const MergeTreeView& view, std::span<const size_t> indexes) {
  const auto order = std::make_shared<KeyOrder>();
  for (const ExpressionPtr& key : view.layout->sorting_key) {
    if (!key->isColumn() || std::ranges::count(indexes, key->column) == 0) break;
    order->columns_.push_back(key->column);
  }
  if (order->columns_.empty() || view.parts.size() > kMaxParts) return nullptr;
  bool known = true;
  view.parts.forEach([&](const PartPtr& entry) {
    const PartReader part = openPart(*entry, view);
    const Keys index = part.primaryIndex();
    known &= index.size() >= order->columns_.size() && entry->rows > 0;
    if (!known) return;
    const UInt32 rows[] = {0, static_cast<UInt32>(index[0].size() - 1)};
    std::vector<Vector>& ends = order->ends_.emplace_back();
    for (const Vector& column : index.first(order->columns_.size())) ends.push_back(detach(gather(column, rows)));
  });
  return known ? order : nullptr;
}

bool KeyOrder::partsAscend() const {
  const auto overlap = [](Keys earlier, Keys later) { return isBefore(later, 0, earlier, 1); };
  return std::ranges::adjacent_find(ends_, overlap) == ends_.end();
}

bool KeyOrder::hasLonePart() const {
  for (size_t length = 1; length <= columns_.size(); ++length) {
    const auto is_lone = [&](Keys ends) {
      return isBefore(ends.first(length), 0, ends, 1) && isLone({ends.first(length), 1});
    };
    if (std::ranges::any_of(ends_, is_lone)) return true;
  }
  return false;
}

bool KeyOrder::isLone(Range range) const {
  return std::ranges::count_if(ends_, [&](Keys ends) {
           return isBefore(ends, 0, range.keys, range.last) && isBefore(range.keys, 0, ends, 1);
         }) == 1;
}

std::pair<size_t, size_t> KeyOrder::privateRows(Keys keys, size_t rows) const {
  const size_t last = rows - 1;
  if (!isBefore(keys, 0, keys, last) || !isLone({keys, last})) return {};
  return {firstFailing(0, rows, [&](size_t row) { return !isBefore(keys, 0, keys, row); }),
          firstFailing(0, rows, [&](size_t row) { return isBefore(keys, row, keys, last); })};
}
}  // namespace stoa
