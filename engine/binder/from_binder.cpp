#include "engine/binder/from_binder.h"
#include "engine/binder/table_lookup.h"
#include "engine/context/context.h"
#include "engine/context/context_shared_part.h"
#include "engine/plan/projection.h"

namespace stoa {
FromBinder::FromBinder(const ast::Select& select, Plan& plan, const Surroundings& around, const WithScope& with,
                       MakeBinder make_binder)
    : select_(select), plan_(plan), around_(around), with_(with), make_binder_(std::move(make_binder)) {
  bindSource();
}

PlanNode FromBinder::finish() {
  // The steps above a subquery take this query's max_threads, not the subquery's.
  const size_t max_threads = around_.context.maxThreads();
  if (auto* scan = input_.node.as<ScanStep>()) {
    scan->request.output_count = scan->request.columns.size();
  } else if (input_.node.max_threads != max_threads) {
    addStep(input_.node, Projection::passing(input_.node, plan_).finish());
  }
  input_.node.max_threads = max_threads;
  return std::move(input_.node);
}

void FromBinder::bindSource() {
  if (!select_.from) return readTable({.name = {"system", "one"}}, {});
  const ast::TableSource& from = *select_.from;
  if (from.subquery) return readSubquery(*from.subquery, with_);
  if (from.function) return readTable(bindTableFunction(*from.function), from.alias);
  for (const WithScope* scope = &with_; from.name.database.empty() && scope != nullptr; scope = scope->outer) {
    for (size_t i = 0; i < scope->visible_subqueries; ++i) {
      const ast::Select::NamedSubquery& named = scope->select.with_subqueries[i];
      if (named.name == from.name.table) return readSubquery(*named.query, {scope->select, i, scope->outer});
    }
  }
  const std::string database = from.name.database.empty() ? around_.context.currentDatabase() : from.name.database;
  readTable({.name = {database, from.name.table}}, from.alias);
}

TableReference FromBinder::bindTableFunction(const ast::Expr& call) {
  const Schema no_columns;
  SourceColumns nothing(no_columns, nullptr);
  ExpressionBinder binder = make_binder_(nothing);
  TableReference reference{.function = call.name};
  for (const ast::ExprPtr& argument : call.arguments) {
    reference.arguments.push_back(binder.bindWithoutAggregates(*argument, "a table function"));
  }
  return reference;
}

void FromBinder::readTable(const TableReference& reference, const std::string& alias) {
  const std::shared_ptr<const Settings> settings = around_.context.settings();
  ConditionCache& cache = around_.context.shared().conditionCache();
  input_.node.step = ScanStep{openTable(reference, around_.context),
                              {.max_block_rows = settings->max_block_size,
                               .use_indexes = settings->use_primary_key,
                               .condition_cache = settings->use_query_condition_cache ? &cache : nullptr}};
  ScanStep& scan = *input_.node.as<ScanStep>();
  const auto bind_column = [this, &scan](size_t position) {
    const NamedType& column = scan.table->schema()[position];
    scan.request.columns.push_back({plan_.addColumn(column.name, column.type), position});
    return columnOf(plan_, scan.request.columns.back().id);
  };
  source_.emplace(scan.table->schema(), bind_column, reference.name, alias);
  source_->hideLast(scan.table->virtualColumnCount());
}

void FromBinder::readSubquery(const ast::Select& subquery, const WithScope& with) {
  input_ = bindQuery(subquery, plan_, around_.inner(&with, around_.outer_source));
  const auto bind_column = [this, ids = input_.node.outputs()](size_t position) {
    const NamedType& column = input_.header[position];
    return input_.constants[position] ? input_.constants[position]
                                      : makeColumn(ids[position], column.name, column.type);
  };
  source_.emplace(input_.header, bind_column, select_.from->name, select_.from->alias);
}
}  // namespace stoa
