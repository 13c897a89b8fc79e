// A merge is judged by the bytes that it writes for each part that it removes.
#include "storage/merges/merge_selector.h"

#include <algorithm>

namespace stoa {
namespace {
constexpr UInt64 kSettledBytes = UInt64{16} << 20;
constexpr UInt64 kSettledRows = UInt64{1} << 20;
/// A few parts cost a query next to nothing.
constexpr size_t kMinPartsToMerge = 8;
constexpr size_t kMaxPartsPerMerge = 128;
/// What a part costs however small it is, as bytes. It makes all tiny parts alike.
constexpr UInt64 kFixedCostBytes = 4096;

PartTotals totalsOf(const PartEntry& part) { return {1, part.rows, part.bytes}; }
bool exceeds(const PartTotals& totals, const MergeLimits& limits) {
  return totals.rows > limits.rows || totals.bytes > limits.bytes;
}

/// How many times larger than its largest input a merge's output must be. This bounds how often a row is rewritten,
/// and gives way as parts pile up.
double leastGrowth(size_t small_parts) { return small_parts < 16 ? 5 : small_parts < 32 ? 2.5 : 1.25; }
}  // namespace

PartRange rangeOfPartition(const PartsSnapshot& parts, const Value::List& partition) {
  return {parts.partitionPoint([&](const PartEntry& part) { return part.partition < partition; }),
          parts.partitionPoint([&](const PartEntry& part) { return part.partition <= partition; })};
}

std::vector<PartPtr> partsIn(const PartsSnapshot& parts, PartRange range) {
  std::vector<PartPtr> listed;
  listed.reserve(range.size());
  for (size_t position = range.begin; position < range.end; ++position) listed.push_back(parts.at(position));
  return listed;
}

bool isSettled(const PartTotals& totals) {
  return totals.bytes >= kSettledBytes * totals.parts || totals.rows >= kSettledRows * totals.parts;
}

std::optional<PartRange> pickMerge(std::span<const PartPtr> parts, const MergeLimits& limits) {
  const auto is_small = [](const PartPtr& part) { return !isSettled(totalsOf(*part)); };
  const auto small_parts = static_cast<size_t>(std::count_if(parts.begin(), parts.end(), is_small));
  if (small_parts < kMinPartsToMerge) return std::nullopt;

  std::optional<PartRange> best;
  UInt64 best_cost = UINT64_MAX;
  for (size_t begin = 0; begin < parts.size(); ++begin) {
    PartTotals totals;
    UInt64 largest = 0;
    for (size_t last = begin; last < parts.size() && totals.parts < kMaxPartsPerMerge && is_small(parts[last]);
         ++last) {
      totals += totalsOf(*parts[last]);
      if (exceeds(totals, limits)) break;
      largest = std::max(largest, parts[last]->bytes + kFixedCostBytes);
      const UInt64 written = totals.bytes + totals.parts * kFixedCostBytes;
      if (static_cast<double>(written) < leastGrowth(small_parts) * static_cast<double>(largest)) continue;
      if (const UInt64 cost = written / (totals.parts - 1); cost < best_cost) {
        best_cost = cost;
        best = {begin, last + 1};
      }
    }
  }
  return best;
}

std::vector<PartRange> groupForMerging(std::span<const PartPtr> parts, const MergeLimits& limits) {
  std::vector<PartRange> groups;
  PartTotals totals;
  for (size_t position = 0; position < parts.size(); ++position) {
    totals += totalsOf(*parts[position]);
    if (position == 0 || exceeds(totals, limits) || parts[position]->partition != parts[position - 1]->partition) {
      groups.push_back({position, position});
      totals = totalsOf(*parts[position]);
    }
    ++groups.back().end;
  }
  return groups;
}
}  // namespace stoa
