// One version of a table's list of parts.
#pragma once
#include <functional>
#include "storage/snapshot/part_entry.h"

namespace stoa {
struct PartTotals {
  size_t parts = 0;
  UInt64 rows = 0;
  UInt64 bytes = 0;

  void operator+=(const PartTotals& more);
};

/// An immutable list of parts, sorted by comesBefore(). Copying it copies one pointer.
///
/// It is a B-tree whose versions share every node that a change did not touch, so a commit costs the logarithm of the
/// number of parts, and so does each call below that does not visit them all.
class PartsSnapshot {
 public:
  PartTotals totals() const;
  size_t size() const { return totals().parts; }
  bool empty() const { return root_ == nullptr; }

  const PartPtr& at(size_t position) const;
  /// The totals of the parts before `position`, which may be size().
  PartTotals totalsBefore(size_t position) const;
  /// The position of the first part for which `before` is false. It must be true for all those before that one.
  size_t partitionPoint(const std::function<bool(const PartEntry&)>& before) const;
  /// Whether a part with the same partition, first sequence number and id is listed.
  bool contains(const PartEntry& part) const;
  void forEach(const std::function<void(const PartPtr&)>& visit) const;

  /// The next version. Both lists may be in any order. Throws NO_SUCH_DATA_PART if a removed part is not listed.
  PartsSnapshot changed(std::vector<PartPtr> removed, std::vector<PartPtr> added) const;

 private:
  struct Node;
  std::shared_ptr<const Node> root_;
};
}  // namespace stoa
