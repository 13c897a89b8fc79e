#include "engine/catalog/create_statement.h"

#include "engine/access/namespaces.h"
#include "engine/catalog/table_engines.h"
#include "engine/catalog/table_ttl.h"
#include "engine/retention/retention_rules.h"
#include "sql/formatter.h"

namespace stoa {
namespace {
std::string formatKey(const KeyText& key) {
  if (key.empty()) return "tuple()";
  return key.size() == 1 ? key[0] : fmt::format("({})", joinKey(key));
}

std::string formatColumn(const ColumnDescription& column) {
  std::string text = quoteIdentifier(column.name) + ' ' + column.type.name();
  if (!column.kindName().empty()) text.append(" ").append(column.kindName());
  if (!column.default_expression.empty()) text += ' ' + column.default_expression;
  if (!column.comment.empty()) text += " COMMENT " + quoteString(column.comment);
  if (!column.codec.empty()) text += fmt::format(" CODEC({})", column.codec);
  return text;
}

std::string formatElements(const TableDefinition& definition) {
  std::string text;
  std::string_view before = "\n    ";
  for (const ColumnDescription& column : definition.columns) {
    text.append(std::exchange(before, ",\n    ")).append(formatColumn(column));
  }
  for (const IndexDescription& index : definition.indexes) {
    text += fmt::format("{}INDEX {} {} TYPE {} GRANULARITY {}", before, quoteIdentifierIfNeeded(index.name),
                        formatKey(index.elements), index.type, index.granularity);
  }
  return text;
}

std::string formatEngine(const Table& table, const User& user, char separator) {
  const TableDefinition& definition = table.definition();
  std::string text = definition.engine;
  if (const KeyText arguments = table.engineArguments(); !arguments.empty()) text += '(' + joinKey(arguments) + ')';
  if (!engineOf(definition).has_keys) return text;
  const auto add_key = [&](std::string_view clause, const KeyText& key) {
    text += fmt::format("{}{} {}", separator, clause, formatKey(key));
  };
  if (!definition.partition_key.empty()) add_key("PARTITION BY", definition.partition_key);
  if (definition.names_primary_key) add_key("PRIMARY KEY", definition.primary_key);
  add_key("ORDER BY", definition.sorting_key);
  if (const auto ttl = definition.extras.find(kTtlExtra); ttl != definition.extras.end()) add_key("TTL", {ttl->second});
  for (const auto& [name_space, rule] : readRetentionRules(definition)) {
    if (!name_space.isNull() && !seesNamespace(user, table, name_space)) continue;
    text += fmt::format("{}RETENTION {}", separator, formatRetention(rule));
  }
  std::string before = separator + std::string("SETTINGS ");
  for (const auto& [name, value] : definition.settings) {
    text += fmt::format("{}{} = {}", std::exchange(before, ", "), name, value);
  }
  return text;
}
}  // namespace

std::string createStatement(const Table& table, const User& user) {
  const TableDefinition& definition = table.definition();
  const ViewDescription& view = definition.view;
  const char* object = view.query.empty() ? "TABLE" : view.isMaterialized() ? "MATERIALIZED VIEW" : "VIEW";
  std::string text = fmt::format("CREATE {} {}", object, table.fullName());
  if (!view.target.table.empty()) text += " TO " + formatTableName(view.target);
  if (!definition.columns.empty()) text += "\n(" + formatElements(definition) + "\n)";
  if (view.query.empty() || engineOf(definition).hasParts()) text += "\nENGINE = " + formatEngine(table, user, '\n');
  if (!definition.comment.empty()) text += "\nCOMMENT " + quoteString(definition.comment);
  return view.query.empty() ? text : text + "\nAS " + view.query;
}

std::string engineClause(const Table& table, const User& user) {
  return table.definition().view.query.empty() ? formatEngine(table, user, ' ') : "";
}
}  // namespace stoa
