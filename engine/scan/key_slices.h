// Cuts some parts by ranges of the sorting key, so that each range can be folded on its own.
#pragma once
#include "engine/pruning/scan_pruner.h"

namespace stoa {
/// A part, and the granules of it that pruning has left, ascending.
struct SlicedPart {
  struct Granule {
    UInt32 number;
    UInt32 row_group;
  };
  PartReader reader;
  std::vector<Granule> granules;

  /// Within its row group.
  std::pair<UInt32, UInt32> rowsOf(Granule granule) const;
};

/// A value of the sorting key: one row of a vector for each element.
struct KeyValue {
  std::span<const Vector> key;
  size_t row = 0;

  bool operator<(const KeyValue& other) const;
};

/// The rows of `parts` whose keys are at least `low` and below `high`, where those are given.
struct KeySlice {
  std::shared_ptr<const std::vector<SlicedPart>> parts;
  std::optional<KeyValue> low;
  std::optional<KeyValue> high;

  /// Those that may have rows of the slice.
  std::span<const SlicedPart::Granule> granulesOf(const SlicedPart& part) const;
};

/// Slices of about equal size, by the parts' primary indexes, that hold each row once.
std::vector<KeySlice> cutByKey(std::vector<SlicedPart> parts);
}  // namespace stoa
