// Builds the pipelines that write a SELECT's rows, or an insert's data, as parts of a table and of those that its
// materialized views fill.
#pragma once
#include "engine/catalog/catalog.h"
#include "engine/catalog/merge_tree_table.h"
#include "engine/pipeline/pipeline.h"
#include "sql/parser.h"

namespace stoa {
class Context;
struct InputRequest;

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
/// `take_data` gives all of the request but its target's columns. It is called last, once nothing can restart the
/// planning.
InsertPlan planInsertOfData(const InsertTarget& target, const Context& context,
                            const std::function<InputRequest()>& take_data);
/// POPULATE: the view's query over all that its tables hold now.
InsertPlan planPopulation(const TablePtr& view, const Context& context);

/// What publishes the rows, for a table that exists.
std::function<void()> commitInsert(const InsertPlan& plan, const Context& context);
/// What publishes a draft table with its rows, if the plan has any.
std::function<void()> commitNewTable(TablePtr draft, Catalog::IfExists if_exists, const InsertPlan& plan,
                                     const Context& context);

/// For InputTarget::evaluate.
std::function<Value(std::string_view, const DataType&)> valueEvaluator(const FunctionContext& functions,
                                                                       const QueryParameters* parameters = nullptr);
}  // namespace stoa
