// The system tables that list the words of SQL: functions, with their help lines, and keywords.
#include "engine/aggregates/aggregate_registry.h"
#include "engine/functions/function_registry.h"
#include "engine/system/system_tables.h"
#include "engine/table_functions/table_functions.h"

namespace stoa {
namespace {
void listFunctions(const Context& /*context*/, const AddRow& add) {
  const auto add_name = [&](std::string_view name, bool is_aggregate, bool any_case, std::string_view canonical,
                            std::string_view help, std::string_view category) {
    const Value none("");  // Clients ask for these parts of a manual, and the help line is all there is.
    add({Value(name), Value(is_aggregate), Value(any_case), Value(name == canonical ? "" : canonical), Value("System"),
         Value(help), none, none, none, none, Value(category)});
  };
  for (const FunctionEntry& entry : FunctionRegistry::instance().entries()) {
    for (const FunctionEntry::Name& name : entry.names)
      add_name(name.text, false, name.any_case, entry.name(), entry.help, entry.category);
  }
  for (const auto& [name, spelling] : AggregateRegistry::instance().spellings()) {
    add_name(name, true, spelling.case_insensitive, spelling.distinct ? name : spelling.definition->name, spelling.help,
             "Aggregates");
  }
}

void listTableFunctions(const Context& /*context*/, const AddRow& add) {
  for (const TableFunction& function : tableFunctions()) add({Value(function.name), Value(function.help)});
}

// The parser needs no such list. This one is for highlighting and completion.
// clang-format off
constexpr std::string_view kKeywords[] = {
    "ADD", "AFTER", "ALIAS", "ALL", "ALTER", "ANALYZE", "AND", "ANTI", "ANY", "APPLY", "ARRAY", "AS", "ASC", "ASOF",
    "ASYNC", "ATTACH", "BACKUP", "BETWEEN", "BOTH", "BY", "CASE", "CAST", "CHECK", "CODEC", "COLUMN", "COLUMNS",
    "COMMENT", "CREATE", "CROSS", "CUBE", "CURRENT", "DATABASE", "DATABASES", "DEFAULT", "DELETE", "DESC", "DESCRIBE",
    "DETACH", "DISTINCT", "DROP", "ELSE", "END", "ENGINE", "EPHEMERAL", "EXCEPT", "EXCHANGE", "EXISTS", "EXPLAIN",
    "FALSE", "FETCH", "FILL", "FINAL", "FIRST", "FOLLOWING", "FOR", "FORMAT", "FROM", "FULL", "GLOBAL", "GRANULARITY",
    "GROUP", "GROUPING", "HAVING", "IF", "ILIKE", "IN", "INDEX", "INNER", "INSERT", "INTERPOLATE", "INTERSECT",
    "INTERVAL", "INTO", "IS", "JOIN", "KEY", "KILL", "LAST", "LEADING", "LEFT", "LIKE", "LIMIT", "MATERIALIZE",
    "MATERIALIZED", "MODIFY", "NOT", "NULL", "NULLS", "OFFSET", "ON", "OPTIMIZE", "OR", "ORDER", "OUTER",
    "OVER", "PART", "PARTITION", "PIPELINE", "POPULATE", "PRECEDING", "PREWHERE", "PRIMARY", "PROCESSLIST",
    "PROTECTED", "QUALIFY", "QUERY", "RANGE", "RECURSIVE", "RENAME", "REPLACE", "RESTORE", "RETENTION", "RIGHT",
    "ROLLUP", "ROW", "ROWS", "SELECT", "SEMI", "SET", "SETS", "SETTING", "SETTINGS", "SHOW", "STEP", "SYNC", "SYSTEM",
    "TABLE", "TABLES", "THEN", "TIES", "TO", "TOTALS", "TRAILING", "TRUE", "TRUNCATE", "TTL", "UNBOUNDED", "UNION",
    "UPDATE", "USE", "USING", "VALUES", "VIEW", "WHEN", "WHERE", "WINDOW", "WITH"};
// clang-format on

void listKeywords(const Context& /*context*/, const AddRow& add) {
  for (const std::string_view keyword : kKeywords) add({Value(keyword)});
}
}  // namespace

void registerFunctionTables(SystemTableRegistry& registry) {
  registry.add(
      "functions", "Every scalar and aggregate function, under each of its names.",
      "name String, is_aggregate UInt8, case_insensitive UInt8, alias_to String, origin String, description String, "
      "syntax String, arguments String, returned_value String, examples String, categories String",
      listFunctions);
  registry.add("table_functions", "The functions that can stand in FROM.", "name String, description String",
               listTableFunctions);
  registry.add("keywords", "The common keywords of SQL.", "keyword String", listKeywords);
}
}  // namespace stoa
