#include "engine/catalog/define_table.h"

#include <strings.h>
#include <algorithm>
#include <set>
#include "common/suggest.h"
#include "common/time/time_zone.h"
#include "common/types/type_parser.h"
#include "engine/binder/binder.h"
#include "engine/catalog/column_defaults.h"
#include "engine/catalog/merge_table.h"
#include "engine/catalog/table_keys.h"
#include "engine/catalog/table_ttl.h"
#include "engine/functions/function.h"
#include "engine/retention/retention_key.h"
#include "sql/formatter.h"
#include "storage/part/part_reader.h"

namespace stoa {
namespace {
/// ClickHouse's, besides those that end in MergeTree.
constexpr std::string_view kMissingEngines[] = {
    "Buffer",     "Dictionary", "Distributed", "EmbeddedRocksDB", "File",    "GenerateRandom",
    "Join",       "Kafka",      "Log",         "Memory",          "MySQL",   "Null",
    "PostgreSQL", "S3",         "Set",         "StripeLog",       "TinyLog", "URL",
    "View"};

/// Those that only decide how values are packed, which is why they can be accepted and have no effect.
constexpr const char* kLosslessCodecs[] = {"Default", "Delta", "DoubleDelta", "FPC", "GCD", "Gorilla",
                                           "LZ4",     "LZ4HC", "NONE",        "T64", "ZSTD"};

void checkEngine(const ast::CreateTable& statement) {
  const std::string& engine = statement.engine;
  if (engine.empty() || engine == kMergeTreeEngine) {
    if (statement.engine_arguments.empty()) return;
    throw Error(ErrorCode::NUMBER_OF_ARGUMENTS_DOESNT_MATCH,
                "The MergeTree engine takes no arguments. Give its keys with PARTITION BY and ORDER BY");
  }
  if (engine.ends_with(kMergeTreeEngine) ||
      std::find(std::begin(kMissingEngines), std::end(kMissingEngines), engine) != std::end(kMissingEngines)) {
    throw Error(ErrorCode::NOT_IMPLEMENTED, "The table engine {} is not supported. Use MergeTree", engine);
  }
  const std::string known[] = {std::string(kMergeTreeEngine), std::string(kMergeEngine)};
  throw Error(ErrorCode::UNKNOWN_STORAGE, "Unknown table engine {}{}", engine, suggestNearest(engine, known));
}

void checkCodec(const ColumnDescription& column) {
  int depth = 0;
  std::string name;
  for (const char character : column.codec + ',') {
    if (character == '(' || character == ')') {
      depth += character == '(' ? 1 : -1;
    } else if (depth == 0 && character == ',') {
      const auto matches = [&](const char* known) { return strcasecmp(known, name.c_str()) == 0; };
      if (std::none_of(std::begin(kLosslessCodecs), std::end(kLosslessCodecs), matches)) {
        throw Error(ErrorCode::NOT_IMPLEMENTED, "The codec {} of column {} is not supported", name, column.name);
      }
      name.clear();
    } else if (depth == 0 && character != ' ') {
      name += character;
    }
  }
}

bool containsNothing(const DataType& type) {
  const auto children = type.children();
  return type.id() == TypeId::Nothing || std::any_of(children.begin(), children.end(), containsNothing);
}

/// A column without a type takes its default's, which may read other such columns, in any order.
std::vector<ColumnDescription> describeColumns(std::span<const ast::ColumnDefinition> written,
                                               const FunctionContext& context) {
  std::vector<ColumnDescription> columns;
  Schema typed;
  std::vector<size_t> untyped;
  for (const ast::ColumnDefinition& column : written) {
    if (column.type.empty()) untyped.push_back(columns.size());
    columns.push_back(describeColumn(column));
    if (!column.type.empty()) typed.push_back({column.name, columns.back().type});
  }
  while (!untyped.empty()) {
    std::exception_ptr failure;
    const size_t resolved = std::erase_if(untyped, [&](size_t position) {
      try {
        columns[position].type = bindExpression(*written[position].default_value, typed, context)->type;
      } catch (const Error&) {
        failure = std::current_exception();
        return false;
      }
      typed.push_back({columns[position].name, columns[position].type});
      return true;
    });
    if (resolved == 0) std::rethrow_exception(failure);
  }
  return columns;
}

KeyText keyText(const ast::ExprPtr& key) {
  KeyText elements;
  for (const ast::ExprPtr& element : ast::keyElements(key)) elements.push_back(formatExpression(*element));
  return elements;
}

void setKeys(TableDefinition& definition, const ast::CreateTable& statement) {
  if (statement.partition_by) definition.partition_key = keyText(statement.partition_by);
  if (statement.order_by) definition.sorting_key = keyText(statement.order_by);
  if (statement.primary_key) {
    definition.primary_key = keyText(statement.primary_key);
    definition.names_primary_key = true;
    if (!statement.order_by && definition.sorting_key.empty()) definition.sorting_key = definition.primary_key;
  }
  if (!definition.names_primary_key) definition.primary_key = definition.sorting_key;
}

}  // namespace

ColumnDescription describeColumn(const ast::ColumnDefinition& written) {
  ColumnDescription column{.name = written.name, .comment = written.comment, .codec = written.codec};
  if (!written.type.empty()) column.type = parseDataType(written.type);
  if (const ast::ExprPtr& value = written.default_value) {
    column.default_expression = formatExpression(*value);
    if (value->isLiteral() && value->value.isNull() && !column.type.isNested())
      column.type = column.type.withNullable();
  }
  return column;
}

void checkColumns(const TableDefinition& definition, const FunctionContext& context) {
  STOA_CHECK(!definition.columns.empty());
  std::set<std::string_view> names;
  for (const ColumnDescription& column : definition.columns) {
    if (!names.insert(column.name).second) {
      throw Error(ErrorCode::ILLEGAL_COLUMN, "The table would have two columns named {}", column.name);
    }
    if (containsNothing(column.type)) {
      throw Error(ErrorCode::DATA_TYPE_CANNOT_BE_USED_IN_TABLES, "The type {} of column {} cannot be used in a table",
                  column.type.name(), column.name);
    }
    if (!column.codec.empty()) checkCodec(column);
  }
  for (const ColumnDefault& column : bindDefaults(definition, context)) {
    const ExpressionPtr& expression = column.expression;
    // A constant that cannot be converted should fail now, not at the first insert that needs it.
    if (expression->deterministic && columnsOf(*expression).empty()) evaluateConstant(expression);
  }
}

void changeSettings(TableDefinition& definition, const ast::SettingList& changes) {
  auto& settings = definition.settings;
  const auto named = [](std::string_view name) {
    return [name](const auto& setting) { return setting.first == name; };
  };
  for (const ast::Setting& change : changes) {
    std::erase_if(settings, named(change.name));
    if (!change.value.isNull()) settings.emplace_back(change.name, formatExpression(*ast::makeLiteral(change.value)));
  }
  // ClickHouse always shows this one, and tools that read SHOW CREATE TABLE expect it.
  if (std::none_of(settings.begin(), settings.end(), named("index_granularity"))) {
    settings.emplace_back("index_granularity", std::to_string(kGranuleRows));
  }
}

TableDefinition defineTable(const ast::CreateTable& statement, TableDefinition model, const FunctionContext& context) {
  const bool is_merge = (statement.engine.empty() ? model.engine : statement.engine) == kMergeEngine;
  if (!is_merge) checkEngine(statement);
  TableDefinition definition = std::move(model);
  definition.engine = kMergeTreeEngine;
  definition.time_zone = context.server_time_zone->name();
  if (!statement.comment.empty()) definition.comment = statement.comment;

  if (!statement.columns.empty()) definition.columns = describeColumns(statement.columns, context);
  definition.schema_version = 1;
  definition.next_column_id = 0;
  for (ColumnDescription& column : definition.columns) {
    column.id = definition.next_column_id++;
    column.added_at = 0;
  }
  checkColumns(definition, context);

  if (is_merge) {
    defineMerge(definition, statement, context);
    return definition;
  }
  changeSettings(definition, statement.table_settings);
  setKeys(definition, statement);
  checkKeys(definition);
  if (statement.ttl) definition.extras[kTtlExtra] = formatExpression(*statement.ttl);
  bindExpired(definition);
  addRetentionRules(statement.retention, definition, formatTableName(statement.name));
  return definition;
}

TableDefinition modelOf(const Schema& columns) {
  TableDefinition model;
  for (const NamedType& column : columns) model.columns.push_back({.name = column.name, .type = column.type});
  return model;
}
}  // namespace stoa
