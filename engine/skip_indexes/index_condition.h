// What a scan's filters need a granule's Bloom filter to hold.
#pragma once
#include "engine/skip_indexes/skip_index.h"

namespace stoa {
class PartReader;

/// Thread-safe.
class IndexCondition {
 public:
  /// `filters` are over the table's columns. Nothing if the index can rule out no granule for them.
  static std::optional<IndexCondition> of(const SkipIndex& index, std::span<const ExpressionPtr> filters);

  const SkipIndex& index() const { return *index_; }
  /// For each granule of the row group, whether it may hold a match. All may if the part is older than the index.
  std::vector<bool> check(const PartReader& part, size_t row_group) const;

  /// Holds if the filter has all of `hashes` and all of `parts` hold; or with `any`, if one of `parts` does.
  struct Test {
    std::vector<UInt64> hashes;
    std::vector<Test> parts;
    bool any = false;

    bool alwaysHolds() const { return !any && hashes.empty() && parts.empty(); }
    bool holdsFor(std::string_view bloom_filter) const;
  };

 private:
  IndexCondition(const SkipIndex& index, Test test) : index_(&index), test_(std::move(test)) {}

  const SkipIndex* index_;
  Test test_;
};
}  // namespace stoa
