#include "engine/binder/source_binder.h"
#include "common/text/column_writer.h"
#include "engine/access/visible_catalog.h"
#include "engine/binder/named_subqueries.h"
#include "engine/binder/special_calls.h"
#include "engine/binder/table_filters.h"
#include "engine/binder/table_lookup.h"
#include "engine/binder/view_binder.h"
#include "engine/context/context.h"
#include "engine/context/context_shared_part.h"
#include "engine/pipeline/lane_limit.h"
#include "engine/plan/projection.h"
#include "engine/statements/table_names.h"
#include "engine/views/view_query.h"

namespace stoa {
namespace {
void rename(Schema& header, std::span<const std::string> names) {
  if (!names.empty() && names.size() != header.size()) {
    throw Error(ErrorCode::BAD_ARGUMENTS, "A subquery of {} columns is given {} names for them", header.size(),
                names.size());
  }
  for (size_t i = 0; i < names.size(); ++i) header[i].name = names[i];
}
}  // namespace

SourceBinder::SourceBinder(const ast::TableSource& source, const FromScope& scope) : source_(source), scope_(scope) {
  bindSource();
  filter_ = bindTableFilter(source_, *columns_, scope_);
}

PlanNode SourceBinder::finish() {
  // The steps above a subquery take this query's max_threads, not the subquery's.
  const size_t max_threads = scope_.around.context.maxThreads();
  if (auto* scan = input_.node.as<ScanStep>()) {
    scan->request.output_count = scan->request.columns.size();
  } else if (input_.node.max_threads != max_threads) {
    addStep(input_.node, Projection::passing(input_.node, scope_.plan).finish());
  }
  input_.node.max_threads = max_threads;
  if (filter_) addStep(input_.node, FilterStep{filter_});
  return std::move(input_.node);
}

void SourceBinder::bindSource() {
  if (source_.subquery) return readSubquery(*source_.subquery, scope_.with);
  if (source_.function && !source_.name.table.empty()) return readViewWithParameters();
  if (source_.function) return readTable(bindTableFunction(*source_.function));
  const ast::TableName& name = source_.name;
  if (name.database.empty()) {
    if (auto named = bindNamedSubquery(name.table, scope_.with, scope_.plan, scope_.around)) {
      return readBound(*std::move(named));
    }
  }
  readTable({.name = {name.database.empty() ? scope_.around.context.currentDatabase() : name.database, name.table}});
}

ExpressionPtr SourceBinder::bindArgument(const ast::Expr& argument) const {
  const Schema no_columns;
  SourceColumns nothing(no_columns, nullptr);
  return scope_.make_binder(nothing).bindWithoutAggregates(argument, "a table function");
}

TableReference SourceBinder::bindTableFunction(const ast::Expr& call) const {
  TableReference reference{.function = call.name};
  for (const ast::ExprPtr& argument : call.arguments) reference.arguments.push_back(bindArgument(*argument));
  return reference;
}

void SourceBinder::readViewWithParameters() {
  const Context& context = scope_.around.context;
  const TablePtr view = requireTable(context, databaseOf(source_.name, context), source_.name.table, Rights::Select);
  if (!hasParameters(view->definition().view)) {
    throw Error(ErrorCode::UNKNOWN_FUNCTION, "{} is no view with parameters", view->fullName());
  }
  QueryParameters parameters;
  for (const ast::ExprPtr& argument : source_.function->arguments) {
    if (!argument->isCall("equals") || argument->arguments.size() != 2 || !argument->arguments[0]->isBareName()) {
      throw Error(ErrorCode::BAD_ARGUMENTS, "The parameters of view {} are given as name = value", view->fullName());
    }
    const ExpressionPtr value = toConstant(bindArgument(*argument->arguments[1]));
    parameters[argument->arguments[0]->name] =
        formatValue(value->type, value->value, TextStyle::Escaped, {.time_zone = scope_.functions.time_zone});
  }
  readQuery(bindView(*view, source_.final, scope_.plan, scope_.around, parameters), source_.name);
}

void SourceBinder::readTable(const TableReference& reference) {
  if (!source_.column_names.empty()) {
    throw Error(ErrorCode::NOT_IMPLEMENTED, "Names for columns after an alias are implemented only for subqueries");
  }
  const Context& context = scope_.around.context;
  const OpenedTable opened = openTable(reference, source_.final, scope_.around.statement.inserted, context);
  if (!opened.reader)
    return readQuery(bindView(*opened.table, source_.final, scope_.plan, scope_.around), reference.name);
  const std::shared_ptr<const Settings> settings = context.settings();
  ConditionCache& cache = context.shared().conditionCache();
  input_.node.step = ScanStep{opened.reader,
                              {.max_block_rows = std::min<size_t>(settings->max_block_size, affordableBlockRows()),
                               .use_indexes = settings->use_primary_key,
                               .condition_cache = settings->use_query_condition_cache ? &cache : nullptr}};
  ScanStep& scan = *input_.node.as<ScanStep>();
  const auto bind_column = [this, &plan = scope_.plan, &scan, opened,
                            stored = reference.function.empty()](size_t position) {
    if (const ExpressionPtr alias = opened.aliasAt(position)) {
      return rewrite(alias, [this](const ExpressionPtr& part) {
        return part->isColumn() ? columns_->column(part->column) : nullptr;
      });
    }
    const NamedType& column = scan.table->schema()[position];
    scan.request.columns.push_back({plan.addColumn(column.name, column.type.asStored(stored)), position});
    return columnOf(plan, scan.request.columns.back().id);
  };
  columns_.emplace(scan.table->schema(), bind_column, reference.name, source_.alias);
  columns_->hideLast(scan.table->virtualColumnCount());
  for (const size_t position : opened.hidden) columns_->hide(position);
}

void SourceBinder::readSubquery(const ast::Select& subquery, const WithScope& with) {
  readBound(bindQuery(subquery, scope_.plan, scope_.around.inner(&with, scope_.around.outer_source)));
}

void SourceBinder::readBound(BoundQuery query) {
  if (source_.final) throw Error(ErrorCode::UNSUPPORTED_METHOD, "FINAL applies to tables, not to subqueries");
  readQuery(std::move(query), source_.name);
}

void SourceBinder::readQuery(BoundQuery query, const ast::TableName& name) {
  input_ = std::move(query);
  rename(input_.header, source_.column_names);
  const auto bind_column = [this, ids = input_.node.outputs()](size_t position) {
    const NamedType& column = input_.header[position];
    return input_.constants[position] ? input_.constants[position]
                                      : makeColumn(ids[position], column.name, column.type);
  };
  columns_.emplace(input_.header, bind_column, name, source_.alias);
}
}  // namespace stoa
