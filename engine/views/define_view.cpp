#include "engine/views/define_view.h"

#include <algorithm>
#include <set>
#include "engine/access/authors.h"
#include "engine/access/visible_catalog.h"
#include "engine/binder/binder.h"
#include "engine/catalog/catalog.h"
#include "engine/catalog/define_table.h"
#include "engine/catalog/table_engines.h"
#include "engine/context/context.h"
#include "engine/insert/column_filler.h"
#include "engine/statements/table_names.h"
#include "engine/views/view_query.h"
#include "sql/formatter.h"
#include "sql/table_rewriter.h"

namespace stoa {
namespace {
using Names = std::vector<ast::TableName>;

ast::TableName qualified(const ast::TableName& name, const Context& context) {
  return {databaseOf(name, context), name.table};
}

/// With the current database wherever a table has none.
std::string queryText(const ast::Select& select, const Context& context) {
  return formatSelect(*rewriteTables(select, [&](TableMention& mention) {
    const ast::TableName name = qualified(mention.name, context);
    if (!mention.may_be_column || findVisibleTable(context, name.database, name.table)) mention.name = name;
  }));
}

/// Whether steps lead from any of `names` to `goal`.
bool leadsTo(Names names, const ast::TableName& goal, const std::function<Names(const ast::TableName&)>& step) {
  std::set<std::string> seen;
  while (!names.empty()) {
    const ast::TableName name = std::move(names.back());
    names.pop_back();
    if (sameTable(name, goal)) return true;
    if (seen.insert(formatTableName(name)).second) std::ranges::move(step(name), std::back_inserter(names));
  }
  return false;
}

/// What a query reads in the place of a view with this description.
Names tablesBehind(const ViewDescription& view) {
  if (view.isMaterialized()) return view.target.table.empty() ? Names() : Names{view.target};
  Names names;
  if (view.query.empty()) return names;
  rewriteTables(*parseViewQuery(view), [&](const TableMention& mention) { names.push_back(mention.name); });
  return names;
}

void refuseCycles(const ast::TableName& name, const ViewDescription& view, const Catalog& catalog) {
  const auto read_through = [&](const ast::TableName& from) {
    const TablePtr table = catalog.findTable(from.database, from.table);
    return table && !table->isDamaged() ? tablesBehind(table->definition().view) : Names();
  };
  const auto filled_through = [&](const ast::TableName& from) {
    Names filled;
    for (const TablePtr& fed : catalog.viewsFedBy(from.database, from.table)) {
      if (sameTable({fed->database(), fed->name()}, name)) continue;
      filled.push_back({fed->database(), fed->name()});
      filled.push_back(fed->definition().view.target);
    }
    return filled;
  };
  if (leadsTo(tablesBehind(view), name, read_through)) {
    throw Error(ErrorCode::INFINITE_LOOP, "The view {} would read itself", formatTableName(name));
  }
  if (view.isMaterialized() && leadsTo({name, view.target}, view.source, filled_through)) {
    throw Error(ErrorCode::INFINITE_LOOP, "The materialized view {} would feed itself", formatTableName(name));
  }
}

/// Reading the source is not enough of a right, since the view can make every insert into it fail.
ast::TableName sourceOf(const ast::Select& select, const Context& context) {
  const std::optional<ast::TableName> source = firstTable(select);
  const TablePtr table = source && source->database != "system"
                             ? requireTable(context, source->database, source->table, Rights::All)
                             : nullptr;
  if (!table || !(engineOf(table->definition()).hasParts() || table->definition().view.isMaterialized())) {
    throw Error(ErrorCode::QUERY_IS_NOT_SUPPORTED_IN_MATERIALIZED_VIEW,
                "A materialized view must select first from a table that takes inserts");
  }
  rewriteTables(select, [&](const TableMention& mention) {
    if (!mention.in_expression || !sameTable(mention.name, *source)) return;
    throw Error(ErrorCode::NOT_IMPLEMENTED,
                "A materialized view that reads its source {} in an IN, EXISTS or scalar subquery is not implemented. "
                "Use a join",
                table->fullName());
  });
  return *source;
}

/// Each of the query's columns must have one of its name in `table`, to which it can be cast.
void checkFits(const Schema& header, const TableDefinition& table, const Context& context) {
  for (const NamedType& column : header) table.requireColumn(column.name, ErrorCode::THERE_IS_NO_COLUMN);
  makeColumnFiller(table, GivenColumns::byName(header, table), context.functionContext());
}

/// Completes `view`, which has its target, with all that follows from the query. Returns the query's columns:
/// none if it has parameters, on which they may depend.
Schema setQuery(ViewDescription& view, const ast::TableName& name, const ast::Select& written, bool is_materialized,
                const Context& context) {
  const Catalog& catalog = context.catalog();
  view.query = queryText(written, context);
  const ast::SelectPtr select = parseViewQuery(view);
  if (is_materialized) view.source = sourceOf(*select, context);
  refuseCycles(name, view, catalog);
  if (hasParameters(view)) return {};
  Schema header = bindSelect(*select, context).header;
  if (!view.target.table.empty()) {
    requireUserDatabase(view.target.database);
    const TablePtr target =
        tableWithRows(requireTable(context, view.target.database, view.target.table, Rights::Insert), context);
    requireRights(*context.user(), Rights::Insert, target->database());
    checkFits(header, target->definition(), context);
  }
  return header;
}
}  // namespace

TableDefinition defineView(const ast::CreateTable& statement, const Context& context) {
  const bool is_materialized = statement.kind == ast::CreateTable::Kind::MaterializedView;
  ViewDescription view;
  if (statement.to_table) view.target = qualified(*statement.to_table, context);
  const Schema header =
      setQuery(view, qualified(statement.name, context), *statement.as_select, is_materialized, context);
  if (header.empty() && !statement.columns.empty()) {
    throw Error(ErrorCode::NOT_IMPLEMENTED, "A list of columns is not implemented for a view with parameters");
  }
  TableDefinition definition = defineTable(statement, modelOf(header), context.functionContext());
  if (is_materialized && !statement.to_table) checkFits(header, definition, context);
  for (const ColumnDescription& column : definition.columns) {
    if (is_materialized || std::ranges::count(header, column.name, &NamedType::name) > 0) continue;
    throw Error(ErrorCode::UNKNOWN_IDENTIFIER, "The view's query gives no column named {}", column.name);
  }
  definition.view = std::move(view);
  return definition;
}

TableDefinition withQuery(const Table& view, const ast::Select& select, const Context& context) {
  TableDefinition definition = view.definition();
  if (!definition.view.isMaterialized()) {
    throw Error(ErrorCode::NOT_IMPLEMENTED, "MODIFY QUERY is for materialized views, and {} is none", view.fullName());
  }
  const Schema header = setQuery(definition.view, {view.database(), view.name()}, select, true, context);
  if (definition.view.target.table.empty()) {
    checkFits(header, definition, context);
  } else {
    definition.columns = modelOf(header).columns;
    checkDefinition(definition, context.functionContext());
  }
  signDefinition(definition, *context.user());
  return definition;
}
}  // namespace stoa
