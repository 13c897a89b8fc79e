// Writes statements as SQL.
#include "sql/clause_text.h"
#include "sql/formatter.h"
#include "sql/lexer.h"
#include "sql/statement.h"

namespace stoa {
namespace {
using namespace clause_text;

std::string commentClause(const std::string& comment) {
  return comment.empty() ? comment : clause("COMMENT", quoteString(comment));
}

std::string formatColumn(const ast::ColumnDefinition& column) {
  return quoteIdentifier(column.name) + (column.type.empty() ? "" : ' ' + column.type) +
         (column.kind == ColumnKind::Ephemeral && !column.default_value ? " EPHEMERAL" : "") +
         clause(keywordOf(column.kind), column.default_value) + commentClause(column.comment) +
         (column.codec.empty() ? "" : " CODEC(" + column.codec + ')');
}

std::string formatIndex(const ast::IndexDefinition& index) {
  const std::string arguments = index.arguments.empty() ? "" : '(' + formatList(index.arguments) + ')';
  return fmt::format("{} {} TYPE {}{} GRANULARITY {}", quoteIdentifierIfNeeded(index.name),
                     formatExpression(*index.expression), index.type, arguments, index.granularity);
}

/// The parser makes a call of `ID 'x'`. Any other partition that starts with that word needs brackets.
std::string partitionClause(std::string_view keyword, const ast::ExprPtr& partition) {
  if (!partition) return "";
  const std::string text = formatExpression(*partition);
  if (!nextToken(text, 0).isAnyOf({"ID"})) return clause(keyword, text);
  const std::string id = partition->arguments.size() == 1 ? formatExpression(*partition->arguments[0]) : "";
  const bool is_id = text == "ID(" + id + ')' && id.starts_with('\'') && nextToken(id, 0).text == id;
  return clause(keyword, is_id ? "ID " + id : '(' + text + ')');
}

const char* ifExists(bool present) { return present ? "IF EXISTS " : ""; }
const char* ifNotExists(bool present) { return present ? "IF NOT EXISTS " : ""; }

std::string format(const ast::Select& select) { return formatSelect(select); }

std::string format(const ast::Explain& explain) {
  constexpr std::string_view kKinds[] = {"AST", "SYNTAX", "PLAN", "PIPELINE", "ANALYZE"};
  return fmt::format("EXPLAIN {} {}{}{}", kKinds[static_cast<size_t>(explain.kind)], formatSettings(explain.options),
                     explain.options.empty() ? "" : " ", formatSelect(*explain.select));
}

std::string format(const ast::CreateTable& table) {
  constexpr std::string_view kKinds[] = {"TABLE", "VIEW", "MATERIALIZED VIEW"};
  std::string text =
      fmt::format("CREATE {}{} {}{}", table.or_replace ? "OR REPLACE " : "", kKinds[static_cast<size_t>(table.kind)],
                  ifNotExists(table.if_not_exists), formatTableName(table.name));
  if (table.to_table) text += clause("TO", formatTableName(*table.to_table));
  std::string elements = commaSeparated(table.columns, formatColumn);
  for (const ast::IndexDefinition& index : table.indexes) elements += ", INDEX " + formatIndex(index);
  if (!elements.empty()) text += " (" + elements + ')';
  if (table.as_table) text += clause("AS", formatTableName(*table.as_table));
  text += nameClause("ENGINE =", table.engine);
  if (!table.engine_arguments.empty()) text += '(' + formatList(table.engine_arguments) + ')';
  text += clause("PARTITION BY", table.partition_by);
  text += clause("PRIMARY KEY", table.primary_key);
  text += clause("ORDER BY", table.order_by);
  text += clause("TTL", table.ttl);
  for (const ast::RetentionRule& rule : table.retention) text += clause("RETENTION", formatRetention(rule));
  text += clause("SETTINGS", formatSettings(table.table_settings));
  text += commentClause(table.comment);
  if (!table.as_select) return text;
  if (table.kind == ast::CreateTable::Kind::Table ? !table.populate : table.populate) {
    text += table.populate ? " POPULATE" : " EMPTY";
  }
  return text + clause("AS", formatSelect(*table.as_select));
}

std::string format(const ast::CreateDatabase& database) {
  return fmt::format("CREATE DATABASE {}{}{}", ifNotExists(database.if_not_exists),
                     quoteIdentifierIfNeeded(database.name), nameClause("ENGINE =", database.engine));
}

std::string format(const ast::DropDatabase& drop) {
  return fmt::format("DROP DATABASE {}{}", ifExists(drop.if_exists), quoteIdentifierIfNeeded(drop.name));
}

std::string format(const ast::DropTable& drop) {
  return fmt::format("DROP {} {}{}", drop.only_view ? "VIEW" : "TABLE", ifExists(drop.if_exists),
                     formatTableName(drop.name));
}

std::string format(const ast::Truncate& truncate) {
  return fmt::format("TRUNCATE TABLE {}{}", ifExists(truncate.if_exists), formatTableName(truncate.name));
}

/// Without FORMAT, which must follow the settings.
std::string format(const ast::Insert& insert) {
  std::string text = "INSERT INTO " + formatTableName(insert.table);
  if (!insert.columns.empty()) text += " (" + commaSeparated(insert.columns, quoteIdentifierIfNeeded) + ')';
  return insert.select ? text + ' ' + formatSelect(*insert.select) : text;
}

std::string format(const ast::Show& show) {
  constexpr std::string_view kSubjects[] = {"DATABASES",        "TABLES",  "PROCESSLIST", "COLUMNS",
                                            "INDEXES",          "ENGINES", "FUNCTIONS",   "SETTINGS",
                                            "CHANGED SETTINGS", "GRANTS",  "USERS"};
  return fmt::format("SHOW {}{}{}{}{}{}", show.full ? "FULL " : "", kSubjects[static_cast<size_t>(show.subject)],
                     nameClause("FROM", show.table), nameClause("FROM", show.database), clause("WHERE", show.where),
                     clause("LIMIT", show.limit));
}

std::string format(const ast::ShowCreateTable& show) {
  if (show.name.table.empty()) return "SHOW CREATE" + nameClause("DATABASE", show.name.database);
  return "SHOW CREATE TABLE " + formatTableName(show.name);
}

std::string format(const ast::Describe& describe) { return "DESCRIBE TABLE " + formatSource(describe.source); }

std::string format(const ast::Exists& exists) {
  if (exists.name.table.empty()) return "EXISTS" + nameClause("DATABASE", exists.name.database);
  return "EXISTS TABLE " + formatTableName(exists.name);
}

std::string format(const ast::Set& set) { return "SET " + formatSettings(set.settings); }
std::string format(const ast::Use& use) { return "USE " + quoteIdentifierIfNeeded(use.database); }

std::string format(const ast::KillQuery& kill) {
  constexpr std::string_view kModes[] = {"ASYNC", "SYNC", "TEST"};
  return fmt::format("KILL QUERY{} {}", clause("WHERE", kill.where), kModes[static_cast<size_t>(kill.mode)]);
}

std::string format(const ast::System& system) {
  return "SYSTEM " + system.command + (system.targets.empty() ? "" : " ") +
         commaSeparated(system.targets, formatTableName);
}

std::string alter(const ast::TableName& table) { return "ALTER TABLE " + formatTableName(table); }
std::string formatPlace(const ast::ColumnPlace& place) {
  return place.first ? " FIRST" : nameClause("AFTER", place.after);
}
std::string forNamespace(const Value& name) {
  return name.isNull() ? "" : clause("FOR NAMESPACE", formatLiteral(name));
}

std::string format(const ast::AddColumn& add) {
  return fmt::format("ADD COLUMN {}{}{}", ifNotExists(add.if_not_exists), formatColumn(add.column),
                     formatPlace(add.place));
}

std::string format(const ast::DropColumn& drop) {
  return fmt::format("DROP COLUMN {}{}", ifExists(drop.if_exists), quoteIdentifier(drop.name));
}

std::string format(const ast::RenameColumn& rename) {
  return fmt::format("RENAME COLUMN {}{} TO {}", ifExists(rename.if_exists), quoteIdentifier(rename.from),
                     quoteIdentifier(rename.to));
}

std::string format(const ast::ModifySettings& modify) { return "MODIFY SETTING " + formatSettings(modify.settings); }

std::string format(const ast::AddIndex& add) {
  return fmt::format("ADD INDEX {}{}{}", ifNotExists(add.if_not_exists), formatIndex(add.index),
                     formatPlace(add.place));
}

std::string format(const ast::DropIndex& drop) {
  return fmt::format("DROP INDEX {}{}", ifExists(drop.if_exists), quoteIdentifierIfNeeded(drop.name));
}

std::string format(const ast::SetComment& set) {
  if (set.column.empty()) return "MODIFY COMMENT " + quoteString(set.comment);
  return fmt::format("COMMENT COLUMN {}{} {}", ifExists(set.if_exists), quoteIdentifier(set.column),
                     quoteString(set.comment));
}

std::string format(const ast::ModifyQuery& modify) { return "MODIFY QUERY " + formatSelect(*modify.select); }

std::string format(const ast::Materialize& statement) {
  return fmt::format("{} MATERIALIZE {} {}{}{}", alter(statement.table), statement.is_index ? "INDEX" : "COLUMN",
                     ifExists(statement.if_exists), quoteIdentifierIfNeeded(statement.name),
                     partitionClause("IN PARTITION", statement.partition));
}

std::string format(const ast::AlterTable& statement) {
  return alter(statement.table) + ' ' + commaSeparated(statement.changes, [](const ast::AlterTable::Change& change) {
           return std::visit([](const auto& command) { return format(command); }, change);
         });
}

std::string format(const ast::ModifyColumn& modify) {
  return fmt::format("{} MODIFY COLUMN {}{}{}{}", alter(modify.table), ifExists(modify.if_exists),
                     formatColumn(modify.column), formatPlace(modify.place), clause("REMOVE", modify.remove));
}

std::string format(const ast::ModifyTtl& modify) {
  return alter(modify.table) + (modify.ttl ? clause("MODIFY TTL", modify.ttl) : " REMOVE TTL");
}

std::string format(const ast::Mutation& mutation) {
  const std::string assignments = commaSeparated(mutation.assignments, [](const ast::Mutation::Assignment& one) {
    return quoteIdentifierIfNeeded(one.column) + clause("=", one.value);
  });
  return alter(mutation.table) + (assignments.empty() ? " DELETE" : clause("UPDATE", assignments)) +
         clause("WHERE", mutation.where);
}

std::string format(const ast::DropPartition& drop) {
  return alter(drop.table) + partitionClause("DROP PARTITION", drop.partition);
}

std::string format(const ast::AlterPart& part) {
  return alter(part.table) +
         clause(part.action == ast::AlterPart::Action::Detach ? "DETACH PART" : "ATTACH PART", quoteString(part.part));
}

std::string format(const ast::SetRetention& set) {
  return alter(set.table) + clause("SET RETENTION", formatRetention(set.rule));
}
std::string format(const ast::DropRetention& drop) {
  return alter(drop.table) + " DROP RETENTION" + forNamespace(drop.name_space);
}
std::string format(const ast::DropNamespace& drop) {
  return alter(drop.table) + clause("DROP NAMESPACE", formatLiteral(drop.name_space));
}
std::string format(const ast::ExplainRetention& explain) {
  return "EXPLAIN RETENTION " + formatTableName(explain.table);
}

std::string format(const ast::RenameTables& rename) {
  return "RENAME TABLE " + commaSeparated(rename.moves, [](const ast::RenameTables::Move& move) {
           return formatTableName(move.from) + " TO " + formatTableName(move.to);
         });
}

std::string format(const ast::ExchangeTables& exchange) {
  return "EXCHANGE TABLES " + formatTableName(exchange.first) + " AND " + formatTableName(exchange.second);
}

std::string format(const ast::Optimize& optimize) {
  return "OPTIMIZE TABLE " + formatTableName(optimize.table) + partitionClause("PARTITION", optimize.partition) +
         (optimize.final ? " FINAL" : "") + (optimize.cleanup ? " CLEANUP" : "") +
         (optimize.deduplicate ? " DEDUPLICATE" : "") + clause("BY", formatList(optimize.deduplicate_by));
}

std::string format(const ast::CheckTable& check) { return "CHECK TABLE " + formatTableName(check.table); }

std::string format(const ast::Backup& backup) {
  const bool of_database = backup.name.table.empty();
  const auto name = [&](const ast::TableName& one) {
    return of_database ? quoteIdentifierIfNeeded(one.database) : formatTableName(one);
  };
  return fmt::format("{} {} {}{} {} File({})", backup.restores ? "RESTORE" : "BACKUP",
                     of_database ? "DATABASE" : "TABLE", name(backup.name),
                     backup.new_name ? clause("AS", name(*backup.new_name)) : "", backup.restores ? "FROM" : "TO",
                     quoteString(backup.path));
}

/// The parser kept nothing else of it.
std::string format(const ast::Unsupported& unsupported) { return unsupported.feature; }
}  // namespace

std::string formatStatement(const ast::Statement& statement) {
  const auto* insert = std::get_if<ast::Insert>(&statement.body);
  const std::string& format_name = insert != nullptr && !insert->select ? insert->format : statement.output_format;
  return std::visit([](const auto& body) { return format(body); }, statement.body) +
         clause("SETTINGS", formatSettings(statement.settings)) + nameClause("FORMAT", format_name);
}

std::string formatTableName(const ast::TableName& name) {
  return (name.database.empty() ? "" : quoteIdentifierIfNeeded(name.database) + '.') +
         quoteIdentifierIfNeeded(name.table);
}

std::string formatRetention(const ast::RetentionRule& rule) {
  constexpr std::string_view kUnits[] = {"DAY", "MONTH", "YEAR"};
  return fmt::format("{} {}{}{}", rule.count, kUnits[static_cast<size_t>(rule.unit)], forNamespace(rule.name_space),
                     rule.is_protected ? " PROTECTED" : "");
}

std::string formatSettings(const ast::SettingList& settings) {
  return commaSeparated(settings, [](const ast::Setting& setting) {
    return quoteIdentifierIfNeeded(setting.name) + " = " +
           (setting.value.isNull() ? "DEFAULT" : formatLiteral(setting.value));
  });
}
}  // namespace stoa
