// Decides which parts to merge. Does no I/O and reads no clock, so a test can replay a day of inserts without a disk.
#pragma once
#include <optional>
#include "storage/snapshot/parts_snapshot.h"

namespace stoa {
/// The positions from `begin` up to `end`, in a snapshot or in a list of parts.
struct PartRange {
  size_t begin = 0;
  size_t end = 0;

  size_t size() const { return end - begin; }
};

/// The most that one merge may read, which bounds its memory.
struct MergeLimits {
  UInt64 rows = 0;
  UInt64 bytes = 0;
};

/// Found by binary search. Empty if the snapshot has no such partition.
PartRange rangeOfPartition(const PartsSnapshot& parts, const Value::List& partition);
std::vector<PartPtr> partsIn(const PartsSnapshot& parts, PartRange range);

/// Whether parts of this average size are as quick to read as larger ones. Background merges leave them alone.
bool isSettled(const PartTotals& totals);

/// Chooses adjacent parts among `parts`, which are of one partition and in order, or nothing if no merge is worth its
/// writes. Similar sizes win: folding each new part into one big part would rewrite that on every insert.
std::optional<PartRange> pickMerge(std::span<const PartPtr> parts, const MergeLimits& limits);

/// Cuts `parts`, which are in order, into as few runs as their partitions and the limits allow.
std::vector<PartRange> groupForMerging(std::span<const PartPtr> parts, const MergeLimits& limits);
}  // namespace stoa
