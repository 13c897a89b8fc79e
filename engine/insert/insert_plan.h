// Builds the pipelines that write a SELECT's rows, or an insert's data, as parts of a table and of those that its
// materialized views fill.
#pragma once
#include "engine/catalog/merge_tree_table.h"
#include "engine/pipeline/pipeline.h"

namespace stoa {
class Context;
struct StatementInput;

struct InsertTarget {
  /// One that holds rows, or a materialized view to one.
  TablePtr table;
  /// The columns that are given, in order; empty for all ordinary ones.
  std::span<const std::string> columns;
};

struct InsertPlan {
  std::vector<Pipeline> pipelines;
  /// Once they have succeeded, on an I/O thread: the parts that are left to commit, the target's first.
  std::function<std::vector<NewParts>()> take_parts;
};

InsertPlan planInsertOfSelect(const InsertTarget& target, const ast::Select& select, const Context& context);
/// Takes the data out of `input`.
InsertPlan planInsertOfData(const InsertTarget& target, const std::string& format, StatementInput& input);
/// POPULATE: the view's query over all that its tables hold now.
InsertPlan planPopulation(const TablePtr& view, const Context& context);
}  // namespace stoa
