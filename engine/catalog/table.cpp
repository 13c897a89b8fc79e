#include "engine/catalog/table.h"

#include "engine/catalog/merge_table.h"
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
  if (!column.default_expression.empty()) text += " DEFAULT " + column.default_expression;
  if (!column.comment.empty()) text += " COMMENT " + quoteString(column.comment);
  if (!column.codec.empty()) text += fmt::format(" CODEC({})", column.codec);
  return text;
}

std::string formatEngine(const TableDefinition& definition, char separator) {
  if (definition.engine == kMergeEngine) {
    const TablePattern pattern = TablePattern::of(definition);
    return fmt::format("Merge({}, {})", quoteString(pattern.database), quoteString(pattern.expression));
  }
  std::string text = definition.engine;
  const auto add_key = [&](std::string_view clause, const KeyText& key) {
    text += fmt::format("{}{} {}", separator, clause, formatKey(key));
  };
  if (!definition.partition_key.empty()) add_key("PARTITION BY", definition.partition_key);
  if (definition.names_primary_key) add_key("PRIMARY KEY", definition.primary_key);
  add_key("ORDER BY", definition.sorting_key);
  if (const auto ttl = definition.extras.find(kTtlExtra); ttl != definition.extras.end()) add_key("TTL", {ttl->second});
  for (const auto& [name_space, rule] : readRetentionRules(definition)) {
    text += fmt::format("{}RETENTION {}", separator, formatRetention(rule));
  }
  std::string before = separator + std::string("SETTINGS ");
  for (const auto& [name, value] : definition.settings) {
    text += fmt::format("{}{} = {}", std::exchange(before, ", "), name, value);
  }
  return text;
}
}  // namespace

std::string Table::fullName() const { return formatTableName({database_, name_}); }

std::string Table::createStatement() const {
  std::string text = fmt::format("CREATE TABLE {}\n(", fullName());
  std::string_view before = "\n    ";
  for (const ColumnDescription& column : definition().columns) {
    text.append(std::exchange(before, ",\n    ")).append(formatColumn(column));
  }
  text += "\n)\nENGINE = " + formatEngine(definition(), '\n');
  if (!definition().comment.empty()) text += "\nCOMMENT " + quoteString(definition().comment);
  return text;
}

std::string Table::engineClause() const { return formatEngine(definition(), ' '); }
}  // namespace stoa
