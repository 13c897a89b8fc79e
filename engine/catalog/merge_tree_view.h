// All that a scan needs of a MergeTree table.
#pragma once
#include "engine/expressions/expression.h"
#include "engine/skip_indexes/skip_index.h"
#include "storage/snapshot/parts_snapshot.h"

namespace stoa {
class BufferPool;
class RowFolding;

/// The distinct columns that the expressions read, ascending.
std::vector<ColumnId> columnsOfAll(std::span<const ExpressionPtr> expressions);
/// Whether any of the expressions, which are over a table's columns, reads the one at this position.
bool readsColumn(std::span<const ExpressionPtr> expressions, size_t position);

/// One version of a table's columns and keys. In the expressions, a ColumnId is a position in `schema`, and a DateTime
/// that names no time zone is in the one that the server had when the table was created, whatever the query's is.
struct MergeTreeLayout {
  std::string name;  ///< Such as `default.hits`.
  UInt32 schema_version = 0;
  Schema schema;
  /// For each column of `schema`, the id that parts know it by.
  std::vector<UInt32> column_ids;
  /// The positions of those that are written: all but ALIAS and EPHEMERAL columns.
  std::vector<size_t> stored_columns;
  /// For each column that is not stored or that an ALTER added, what it is in the parts that lack it. Else null.
  std::vector<ExpressionPtr> fallbacks;
  /// One for each value of PartEntry::partition.
  std::vector<ExpressionPtr> partition_key;
  /// The columns that the partition key reads: one for each of PartEntry::source_bounds.
  std::vector<ColumnId> partition_sources;
  /// One for each vector of PartReader::primaryIndex(). The primary key is a prefix of it.
  std::vector<ExpressionPtr> sorting_key;
  std::vector<SkipIndex> skip_indexes;
  /// What becomes of rows with equal keys; null if they all stay.
  std::shared_ptr<const RowFolding> folding;

  /// Whether the partition key or the sorting key reads the column at this position.
  bool keysRead(size_t position) const {
    return readsColumn(partition_key, position) || readsColumn(sorting_key, position);
  }
};

/// A table at one moment. Cheap to copy. A part is read with `PartReader(entry.file, *pool)`.
struct MergeTreeView {
  std::shared_ptr<const MergeTreeLayout> layout;
  PartsSnapshot parts;
  BufferPool* pool = nullptr;
  bool use_skip_indexes = true;
  /// Only scans with the same one share entries of the condition cache, whose hits would tell of others' filters.
  UInt64 cache_scope = 0;
};
}  // namespace stoa
