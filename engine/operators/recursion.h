// WITH RECURSIVE as a table: the rows of a first query, then those of a step that reads the rows that came last.
#pragma once
#include "engine/plan/plan.h"

namespace stoa {
class Context;

/// What the query's own name means within its step.
class WorkingTable final : public TableReader {
 public:
  WorkingTable(std::string name, Schema schema) : name_(std::move(name)), schema_(std::move(schema)) {}

  std::string name() const override { return name_; }
  const Schema& schema() const override { return schema_; }
  std::shared_ptr<Source> scan(const ScanRequest& request) const override;

  void setRows(std::vector<Block> rows) { rows_ = std::move(rows); }

 private:
  const std::string name_;
  const Schema schema_;
  std::optional<std::vector<Block>> rows_;  ///< None before the first step.
};

/// Both plans are plain, and have the working table's types.
struct Recursion {
  Plan first;
  Plan step;
  std::shared_ptr<WorkingTable> working;
  UInt64 max_steps;
};

/// Ends with the first step that gives no rows. `context` must outlive its scans.
std::shared_ptr<TableReader> makeRecursiveReader(Recursion recursion, const Context& context);
}  // namespace stoa
