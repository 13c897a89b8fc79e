// The rows of one insert into one table, kept for its materialized views to read.
#pragma once
#include "engine/catalog/merge_tree_table.h"
#include "engine/insert/insert_sink.h"

namespace stoa {
class Context;

/// Has the table's columns, and gives the rows unfolded and in the order in which they came. It keeps only the columns
/// that scans have asked for: in memory if they are few, else as the parts of a draft table that is never committed.
class InsertedRows final : public TableReader {
 public:
  InsertedRows(MergeTreePtr table, const Context& context);

  std::string name() const override { return table_->fullName() + " (inserted rows)"; }
  const Schema& schema() const override { return table_->layout().schema; }
  /// The source must run after the sink.
  std::shared_ptr<Source> scan(const ScanRequest& request) const override;
  /// A transform that lets no row pass if none was inserted, as an aggregate without keys would still give one.
  std::shared_ptr<Transform> guard() const;

  /// Once all scans are made: a sink that passes its blocks to `next`, and keeps them for those.
  std::shared_ptr<Sink> keepFrom(std::shared_ptr<Sink> next, size_t lanes) const;

  struct Kept;

 private:
  const MergeTreePtr table_;
  const Context& context_;
  const std::shared_ptr<Kept> kept_;
};
}  // namespace stoa
