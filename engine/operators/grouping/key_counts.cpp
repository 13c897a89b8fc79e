#include "engine/operators/grouping/key_counts.h"
#include <algorithm>
#include <numeric>
#include "common/vectors/vector_ops.h"

namespace stoa {
KeyCounts::KeyCounts(std::vector<DataType> key_types, UInt64 offset, UInt64 limit)
    : offset_(offset),
      end_(offset + std::min(limit, UINT64_MAX - offset)),
      layout_(std::move(key_types)),
      grouper_(layout_, layout_.keyWords() + 1, memory_) {}

Selection KeyCounts::select(std::span<const Vector> keys, size_t rows) {
  const Selection groups = grouper_.assign(keys, rows);
  Selection picked;
  for (UInt32 row = 0; row < rows && full_keys_ < grouper_.table().size(); ++row) {
    UInt64& count = countOf(groups[row]);
    if (count == end_) continue;
    if (count >= offset_) picked.append(row);
    full_keys_ += ++count == end_;
  }
  return picked;
}

void KeyCounts::save(const std::function<void(const Block&)>& write) {
  constexpr size_t kBlockRows = 4096;
  GroupTable& table = grouper_.table();
  for (size_t first = 0; first < table.size(); first += kBlockRows) {
    Selection groups(std::min(kBlockRows, table.size() - first));
    std::iota(groups.begin(), groups.end(), first);
    Block block{.rows = groups.size()};
    for (size_t key = 0; key < layout_.keyCount(); ++key) {
      block.columns.push_back(layout_.unpack(key, table.row(0), table.rowWords(), groups, nullptr));
    }
    Buffer<UInt64> counts(groups.size());
    std::ranges::transform(groups, counts.begin(), [this](UInt32 group) { return countOf(group); });
    block.columns.push_back(Vector::flat(std::move(counts)));
    write(block);
  }
}

void KeyCounts::restore(const Block& saved) {
  const Selection groups = grouper_.assign(std::span(saved.columns).first(layout_.keyCount()), saved.rows);
  const Vector counts = flatten(saved.columns.back());
  for (size_t row = 0; row < saved.rows; ++row) {
    countOf(groups[row]) = counts.data<UInt64>()[row];
    full_keys_ += countOf(groups[row]) == end_;
  }
}
}  // namespace stoa
