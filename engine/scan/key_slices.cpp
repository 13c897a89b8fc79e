#include "engine/scan/key_slices.h"

#include <algorithm>
#include "common/vectors/sorting.h"

namespace stoa {
namespace {
constexpr size_t kMinSliceRows = size_t{1} << 17;
constexpr size_t kMaxSliceRows = size_t{1} << 21;
/// A slice may read a granule of each part for a few of its rows. It should be this many times larger than those.
constexpr size_t kRowsPerEdgeRow = 8;

KeyValue firstKey(const SlicedPart& part, SlicedPart::Granule granule) {
  return {part.reader.primaryIndex(), granule.number};
}

size_t sizeOf(const SlicedPart& part, SlicedPart::Granule granule) {
  const auto [begin, end] = part.rowsOf(granule);
  return end - begin;
}
}  // namespace

std::pair<UInt32, UInt32> SlicedPart::rowsOf(Granule granule) const {
  const RowGroup& group = reader.rowGroups()[granule.row_group];
  const UInt32 begin = (granule.number - group.first_granule) * kGranuleRows;
  return {begin, std::min<UInt32>(begin + kGranuleRows, group.rows)};
}

bool KeyValue::operator<(const KeyValue& other) const {
  for (size_t element = 0; element < key.size(); ++element) {
    if (const int order = compareRows(key[element], row, other.key[element], other.row)) return order < 0;
  }
  return false;
}

std::span<const SlicedPart::Granule> KeySlice::granulesOf(const SlicedPart& part) const {
  const auto begin = std::ranges::partition_point(part.granules, [&](SlicedPart::Granule granule) {
    return low && KeyValue{part.reader.primaryIndex(), granule.number + 1} < *low;
  });
  const auto end = std::partition_point(begin, part.granules.end(), [&](SlicedPart::Granule granule) {
    return !high || firstKey(part, granule) < *high;
  });
  return {begin, end};
}

std::vector<KeySlice> cutByKey(std::vector<SlicedPart> parts) {
  const auto shared = std::make_shared<const std::vector<SlicedPart>>(std::move(parts));
  std::vector<std::pair<KeyValue, size_t>> starts;
  size_t edge_rows = 0;
  for (const SlicedPart& part : *shared) {
    edge_rows += sizeOf(part, part.granules[0]);
    for (const auto granule : part.granules) starts.emplace_back(firstKey(part, granule), sizeOf(part, granule));
  }
  std::ranges::sort(starts, [](const auto& left, const auto& right) { return left.first < right.first; });

  const size_t wanted_rows = std::clamp(edge_rows * kRowsPerEdgeRow, kMinSliceRows, kMaxSliceRows);
  std::vector<KeySlice> slices{{shared}};
  size_t rows = 0;
  for (const auto& [key, size] : starts) {
    if (rows >= wanted_rows && slices.back().low.value_or(starts[0].first) < key) {
      slices.back().high = key;
      slices.push_back({shared, key});
      rows = 0;
    }
    rows += size;
  }
  return slices;
}
}  // namespace stoa
