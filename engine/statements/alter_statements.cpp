// The changes to a table that rewrite no rows: ALTER of the definition, DROP PARTITION, RENAME and EXCHANGE.
#include <algorithm>
#include "engine/access/namespaces.h"
#include "engine/access/visible_catalog.h"
#include "engine/catalog/alter_table.h"
#include "engine/catalog/catalog.h"
#include "engine/catalog/partitions.h"
#include "engine/context/context.h"
#include "engine/merges/table_rewrites.h"
#include "engine/statements/statement_registry.h"
#include "engine/statements/table_names.h"
#include "engine/views/define_view.h"
#include "engine/views/view_query.h"

namespace stoa {
namespace {
TableMove moveOf(const ast::TableName& from, const ast::TableName& to, const Context& context) {
  return {databaseOf(from, context), from.table, databaseOf(to, context), to.table};
}

bool names(const ast::Expr& expression, const std::string& column) {
  if (expression.kind == ast::Expr::Kind::Identifier) return expression.name == column;
  return std::ranges::any_of(expression.arguments, [&](const ast::ExprPtr& part) { return names(*part, column); });
}

/// Judged by the SELECT that has the table in its FROM.
bool readsColumn(const ast::Select& select, const std::string& column) {
  if (select.from && select.from->subquery) return readsColumn(*select.from->subquery, column);
  return std::ranges::any_of(select.expressions(), [&](const ast::ExprPtr& part) { return names(*part, column); });
}

/// Without the column, every insert would fail in the view.
void refuseDropsThatViewsRead(const ast::AlterTable& statement, const Context& context) {
  const TablePtr table = tableToChange(statement.table, context);
  for (const ast::AlterTable::Change& change : statement.changes) {
    const auto* drop = std::get_if<ast::DropColumn>(&change);
    if (drop == nullptr || !table->definition().findColumn(drop->name)) continue;
    for (const TablePtr& view : context.catalog().viewsFedBy(table->database(), table->name())) {
      if (!readsColumn(*parseViewQuery(view->definition().view), drop->name)) continue;
      throw Error(ErrorCode::ALTER_OF_COLUMN_IS_FORBIDDEN,
                  "Column {} cannot be dropped: the materialized view {} reads it", drop->name,
                  visibleName(*context.user(), *view));
    }
  }
}

PreparedStatement modifyQuery(const TablePtr& view, const ast::Select& select, const Context& context) {
  return {.commit = [&catalog = context.catalog(), view, definition = withQuery(*view, select, context)] {
    catalog.alterTable(view->database(), view->name(), [&](const TablePtr& present) {
      requireUnaltered(present.get(), *view);
      return Alteration{definition};
    });
  }};
}
}  // namespace

PreparedStatement prepare(const ast::AlterTable& statement, StatementInput& input) {
  if (const auto* modify = std::get_if<ast::ModifyQuery>(statement.changes.data());
      modify && statement.changes.size() == 1) {
    return modifyQuery(tableToChange(statement.table, input.context), *modify->select, input.context);
  }
  refuseDropsThatViewsRead(statement, input.context);
  return {.commit = [&context = input.context, &statement] {
    const auto alter = [&](const TablePtr& table) {
      return Alteration{alterDefinition(table->definition(), statement.changes, context.functionContext())};
    };
    context.catalog().alterTable(databaseOf(statement.table, context), statement.table.table, alter);
  }};
}

PreparedStatement prepare(const ast::DropPartition& statement, StatementInput& input) {
  const auto table = tableToWrite(statement.table, input.context);
  const Value::List partition = bindPartition(statement.partition, table->layout(), input.context.functionContext());
  requireOwnNamespace(*input.context.user(), *table, partition.empty() ? Value() : partition[0]);
  return {.commit = [table, partition] {
    table->dropParts([&](const PartsSnapshot& parts) { return partsOfPartition(parts, partition); });
  }};
}

PreparedStatement prepare(const ast::RenameTables& statement, StatementInput& input) {
  std::vector<TableMove> moves;
  moves.reserve(statement.moves.size());
  for (const ast::RenameTables::Move& move : statement.moves)
    moves.push_back(moveOf(move.from, move.to, input.context));
  return {.commit = [&catalog = input.context.catalog(), moves] { catalog.renameTables(moves, /*exchange=*/false); }};
}

PreparedStatement prepare(const ast::ExchangeTables& statement, StatementInput& input) {
  const TableMove move = moveOf(statement.first, statement.second, input.context);
  return {
      .commit = [&catalog = input.context.catalog(), move] { catalog.renameTables({&move, 1}, /*exchange=*/true); }};
}
}  // namespace stoa
