// What an engine makes of the rows that share a sorting key: in inserts, in merges and under FINAL alike.
#pragma once
#include <functional>
#include "common/vectors/vector.h"

namespace stoa {
struct MergeTreeLayout;
struct TableDefinition;

/// All the rows of the column at a position of the table's schema, flat.
using ColumnGetter = std::function<Vector(size_t position)>;

/// Sorted rows, cut wherever the key changes.
class KeyGroups {
 public:
  /// `keys` are flat, and `sorted` lists their rows in order: those with equal keys from the oldest to the newest.
  KeyGroups(std::span<const Vector> keys, Selection sorted);

  size_t size() const { return starts_.size() - 1; }
  Rows operator[](size_t group) const {
    return Rows(sorted_).subspan(starts_[group], starts_[group + 1] - starts_[group]);
  }

 private:
  Selection sorted_;
  Selection starts_;
};

/// Thread-safe.
class RowFolding {
 public:
  /// An insert counts as a Merge: older rows of its keys may be elsewhere.
  enum class Occasion : UInt8 { Merge, Cleanup, Final };

  virtual ~RowFolding() = default;
  /// At most one row of each group, in the groups' order.
  virtual Selection survivors(const KeyGroups& groups, const ColumnGetter& column, Occasion occasion) const = 0;

  /// Whether a survivor's value in this column comes from combine().
  virtual bool combines(size_t /*position*/) const { return false; }
  /// Flat `values` with each group's result in the row that survivors() takes for it.
  virtual Vector combine(size_t /*position*/, const Vector& values, const KeyGroups& /*groups*/) const {
    return values;
  }

  /// Whether the column decides which row survives, and so may not be updated.
  virtual bool ranksBy(size_t /*position*/) const { return false; }
  /// Throws for rows that may not be inserted. `block` has the table's columns.
  virtual void checkRows(const Block& /*block*/) const {}
};

/// The rows of `keys` in order. Those with equal keys keep theirs.
Selection sortByKeys(std::span<const Vector> keys, size_t rows);

// Each reads the engine's arguments in `definition`. `layout` has its columns and keys. Null if nothing folds.
std::shared_ptr<const RowFolding> bindReplacing(const TableDefinition& definition, const MergeTreeLayout& layout);
std::shared_ptr<const RowFolding> bindSumming(const TableDefinition& definition, const MergeTreeLayout& layout);

/// The position of the stored column that an engine's argument names.
size_t columnOfArgument(const TableDefinition& definition, std::string_view argument);
}  // namespace stoa
