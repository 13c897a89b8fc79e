// All that a scan needs of a MergeTree table.
#pragma once
#include "engine/expressions/expression.h"
#include "storage/snapshot/parts_snapshot.h"

namespace stoa {
class BufferPool;

/// One version of a table's columns and keys. In the expressions, a ColumnId is a position in `schema`, and a DateTime
/// that names no time zone is in the one that the server had when the table was created, whatever the query's is.
struct MergeTreeLayout {
  std::string name;  ///< Such as `default.hits`.
  UInt32 schema_version = 0;
  Schema schema;
  /// For each column of `schema`, the id that parts know it by.
  std::vector<UInt32> column_ids;
  /// For each column that an ALTER added, what it is in the parts that lack it. Null for the others.
  std::vector<ExpressionPtr> fallbacks;
  /// One for each value of PartEntry::partition.
  std::vector<ExpressionPtr> partition_key;
  /// The columns that the partition key reads, ascending: one for each of PartEntry::source_bounds.
  std::vector<ColumnId> partition_sources;
  /// One for each vector of PartReader::primaryIndex(). The primary key is a prefix of it.
  std::vector<ExpressionPtr> sorting_key;
};

/// A table at one moment. Cheap to copy. A part is read with `PartReader(entry.file, *pool)`.
struct MergeTreeView {
  std::shared_ptr<const MergeTreeLayout> layout;
  PartsSnapshot parts;
  BufferPool* pool = nullptr;
};
}  // namespace stoa
