// Builds the pipelines that write a SELECT's rows, or an insert's data, as parts of a table.
#pragma once
#include "engine/catalog/merge_tree_table.h"
#include "engine/pipeline/pipeline.h"

namespace stoa {
class Context;
struct Plan;
struct StatementInput;

struct InsertTarget {
  std::shared_ptr<const MergeTreeTable> table;
  /// The columns that are given, in order; empty for all of them.
  std::span<const std::string> columns;
};

struct InsertPlan {
  std::vector<Pipeline> pipelines;
  /// Once they have succeeded, on an I/O thread: the parts that are left to commit.
  std::function<std::vector<PartEntry>()> take_parts;
};

InsertPlan planInsertOfSelect(const InsertTarget& target, const Plan& select, const Context& context);
/// Takes the data out of `input`.
InsertPlan planInsertOfData(const InsertTarget& target, const std::string& format, StatementInput& input);
}  // namespace stoa
