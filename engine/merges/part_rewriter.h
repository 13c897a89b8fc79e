// Writes the rows of some parts as one new part: the work of merges, DELETE, UPDATE, MODIFY COLUMN and TTL.
#pragma once
#include "engine/catalog/merge_tree_table.h"
#include "engine/merges/row_folding.h"

namespace stoa {
/// What happens to rows on their way. In the expressions, a ColumnId is a position in the table's schema.
struct RowChanges {
  /// If set, rows with equal keys are first folded as the table's engine says, if it says anything.
  std::optional<RowFolding::Occasion> fold;
  /// Of the rows that agree in all of these, only the first stays.
  std::vector<ExpressionPtr> distinct_by;
  /// UInt8: the rows for which it is true are dropped. May be null.
  ExpressionPtr removed;
  /// New values, by the column's position. Never for a column that a key reads.
  std::map<size_t, ExpressionPtr> columns;
  /// The new parts will be committed together with a new definition.
  bool for_next_schema = false;
};

/// One of `count` disjoint sets of rows, of about one size. Rows that fold or are duplicates are in the same one.
struct RowShare {
  size_t number = 0;
  size_t count = 1;
};

/// Holds the keys, the order of the rows and one column in memory at a time. Reads through the ordinary scan, and
/// checks for cancellation as it goes.
class PartRewriter {
 public:
  PartRewriter(MergeTreePtr table, BufferPool& pool) : table_(std::move(table)), pool_(pool) {}

  /// `parts` are adjacent and of one partition. Rows with equal keys keep their order. Adds the result to `written`,
  /// unless no row is left. Nobody sees it until it is committed. There are no more shares than parts: each takes
  /// the place of one in the partition's order.
  void rewrite(std::span<const PartPtr> parts, const RowChanges& changes, std::vector<PartEntry>& written,
               RowShare share = {}) const;

  /// Whether the condition is true for any row of the part. Its indexes often answer that.
  bool matchesAny(const PartPtr& part, const ExpressionPtr& condition) const;

 private:
  class Input;
  class Output;
  /// About what the parts take once they are read.
  size_t memoryOf(std::span<const PartPtr> parts) const;

  const MergeTreePtr table_;
  BufferPool& pool_;
};

/// The column at this position of the table's schema.
ExpressionPtr columnOf(const MergeTreeLayout& layout, size_t position);
}  // namespace stoa
