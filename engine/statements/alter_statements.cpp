// The changes to a table that rewrite no rows: ALTER of columns and settings, DROP PARTITION, RENAME and EXCHANGE.
#include "engine/catalog/alter_table.h"
#include "engine/catalog/catalog.h"
#include "engine/catalog/partitions.h"
#include "engine/context/context.h"
#include "engine/statements/statement_registry.h"
#include "engine/statements/table_names.h"

namespace stoa {
namespace {
TableMove moveOf(const ast::TableName& from, const ast::TableName& to, const Context& context) {
  return {databaseOf(from, context), from.table, databaseOf(to, context), to.table};
}
}  // namespace

PreparedStatement prepare(const ast::AlterTable& statement, StatementInput& input) {
  return {.commit = [&context = input.context, &statement] {
    const auto alter = [&](const MergeTreeTable& table) {
      return Alteration{alterDefinition(table.definition(), statement.changes, context.functionContext())};
    };
    context.catalog().alterTable(databaseOf(statement.table, context), statement.table.table, alter);
  }};
}

PreparedStatement prepare(const ast::Materialize& /*statement*/, StatementInput& /*input*/) {
  throw Error(ErrorCode::NOT_IMPLEMENTED, "MATERIALIZE is not implemented");
}

PreparedStatement prepare(const ast::DropPartition& statement, StatementInput& input) {
  const auto table = tableToWrite(statement.table, input.context);
  const Value::List partition = bindPartition(statement.partition, table->layout(), input.context.functionContext());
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
