#include "engine/catalog/define_table.h"

#include <algorithm>
#include <set>
#include "common/time/time_zone.h"
#include "common/types/type_parser.h"
#include "engine/binder/binder.h"
#include "engine/catalog/column_codecs.h"
#include "engine/catalog/column_defaults.h"
#include "engine/catalog/table_engines.h"
#include "engine/catalog/table_keys.h"
#include "engine/catalog/table_ttl.h"
#include "engine/functions/function.h"
#include "engine/retention/retention_key.h"
#include "sql/formatter.h"
#include "storage/part/part_reader.h"

namespace stoa {
namespace {
const TableEngine& chooseEngine(const ast::CreateTable& statement, const TableDefinition& model) {
  if (statement.kind == ast::CreateTable::Kind::View) return findEngine(kViewEngine);
  if (statement.to_table) return findEngine(kMaterializedViewEngine);
  const auto is_of_views = [](std::string_view name) { return name == kViewEngine || name == kMaterializedViewEngine; };
  if (statement.engine.empty()) {
    return findEngine(model.engine.empty() || is_of_views(model.engine) ? kMergeTreeEngine : model.engine);
  }
  if (is_of_views(statement.engine)) {
    throw Error(ErrorCode::INCORRECT_QUERY, "A table cannot have the engine {}. Use CREATE VIEW", statement.engine);
  }
  const TableEngine& engine = findEngine(statement.engine);
  if (statement.engine_arguments.size() > engine.max_arguments) {
    throw Error(ErrorCode::NUMBER_OF_ARGUMENTS_DOESNT_MATCH, "The {} engine takes {} arguments{}", engine.name,
                engine.max_arguments == 0 ? "no" : fmt::format("up to {}", engine.max_arguments),
                engine.has_keys ? ". Give its keys with PARTITION BY and ORDER BY" : "");
  }
  return engine;
}

[[noreturn]] void refuseKeys(std::string_view engine) {
  throw Error(ErrorCode::BAD_ARGUMENTS, "The {} engine takes no keys, indexes, TTL, retention or settings", engine);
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
  for (ColumnDescription& column : columns) column.codec = checkedCodecs(column);
  return columns;
}

KeyText textOf(std::span<const ast::ExprPtr> expressions) {
  KeyText texts;
  for (const ast::ExprPtr& expression : expressions) texts.push_back(formatExpression(*expression));
  return texts;
}

KeyText keyText(const ast::ExprPtr& key) { return textOf(ast::keyElements(key)); }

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

void checkColumns(const TableDefinition& definition, bool holds_rows, const FunctionContext& context) {
  if (std::ranges::none_of(definition.columns, &ColumnDescription::isStored)) {
    throw Error(ErrorCode::EMPTY_LIST_OF_COLUMNS_PASSED, "The table would have no stored column");
  }
  std::set<std::string_view> names;
  for (const ColumnDescription& column : definition.columns) {
    if (!names.insert(column.name).second) {
      throw Error(ErrorCode::ILLEGAL_COLUMN, "The table would have two columns named {}", column.name);
    }
    if (holds_rows && containsNothing(column.type)) {
      throw Error(ErrorCode::DATA_TYPE_CANNOT_BE_USED_IN_TABLES, "The type {} of column {} cannot be used in a table",
                  column.type.name(), column.name);
    }
  }
  for (const ColumnDefault& column : bindDefaults(definition, context)) {
    const ExpressionPtr& expression = column.expression;
    // A constant that cannot be converted should fail now, not at the first insert that needs it.
    if (expression->deterministic && columnsOf(*expression).empty()) evaluateConstant(expression);
  }
}

/// Takes the statement's columns and indexes, if it lists any, and gives all of them their ids.
void setElements(TableDefinition& definition, const ast::CreateTable& statement, const FunctionContext& context) {
  if (!statement.columns.empty()) definition.columns = describeColumns(statement.columns, context);
  for (const ast::IndexDefinition& index : statement.indexes) definition.indexes.push_back(describeIndex(index));
  definition.next_column_id = 0;
  for (ColumnDescription& column : definition.columns) {
    column.id = definition.next_column_id++;
    column.added_at = 0;
  }
  for (IndexDescription& index : definition.indexes) index.id = definition.next_column_id++;
}
}  // namespace

ColumnDescription describeColumn(const ast::ColumnDefinition& written) {
  ColumnDescription column{
      .name = written.name, .comment = written.comment, .codec = written.codec, .kind = written.kind};
  if (!written.type.empty()) column.type = parseDataType(written.type);
  if (const ast::ExprPtr& value = written.default_value) {
    column.default_expression = formatExpression(*value);
    if (value->isLiteral() && value->value.isNull() && !column.type.isNested())
      column.type = column.type.withNullable();
  }
  return column;
}

IndexDescription describeIndex(const ast::IndexDefinition& written) {
  const std::string type = written.arguments.empty()
                               ? quoteIdentifierIfNeeded(written.type)
                               : formatExpression(*ast::makeCall(written.type, written.arguments));
  return {
      .name = written.name, .elements = keyText(written.expression), .type = type, .granularity = written.granularity};
}

void checkDefinition(const TableDefinition& definition, const FunctionContext& context) {
  const TableEngine& engine = engineOf(definition);
  checkColumns(definition, engine.hasParts(), context);
  if (!engine.has_keys) {
    if (!definition.indexes.empty() || !definition.settings.empty() || definition.extras.contains(kTtlExtra)) {
      refuseKeys(engine.name);
    }
    return;
  }
  std::set<std::string_view> names;
  for (const IndexDescription& index : definition.indexes) {
    if (names.insert(index.name).second) continue;
    throw Error(ErrorCode::ILLEGAL_COLUMN, "The table would have two indexes named {}", index.name);
  }
  checkKeys(definition);
  bindExpired(definition);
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
  const TableEngine& engine = chooseEngine(statement, model);
  TableDefinition definition = std::move(model);
  if (!engine.has_keys) {
    if (statement.partition_by || statement.order_by || statement.primary_key || statement.ttl ||
        !statement.retention.empty() || !statement.table_settings.empty()) {
      refuseKeys(engine.name);
    }
    const bool keeps_extras = definition.engine == engine.name;
    definition = {.columns = definition.columns, .comment = definition.comment, .extras = definition.extras};
    if (!keeps_extras) definition.extras.clear();
  }
  definition.schema_version = 1;
  definition.engine = engine.name;
  definition.view = {};
  definition.time_zone = context.server_time_zone->name();
  if (!statement.comment.empty()) definition.comment = statement.comment;
  if (!statement.engine.empty()) definition.engine_arguments = textOf(statement.engine_arguments);
  setElements(definition, statement, context);
  if (engine.define) engine.define(definition, statement, context);

  if (engine.has_keys) changeSettings(definition, statement.table_settings);
  setKeys(definition, statement);
  if (statement.ttl) definition.extras[kTtlExtra] = formatExpression(*statement.ttl);
  const bool has_parameters = statement.kind == ast::CreateTable::Kind::View && definition.columns.empty();
  if (!has_parameters) checkDefinition(definition, context);
  addRetentionRules(statement.retention, definition, formatTableName(statement.name));
  return definition;
}

TableDefinition modelOf(const Schema& columns) {
  TableDefinition model;
  for (const NamedType& column : columns) model.columns.push_back({.name = column.name, .type = column.type});
  return model;
}
}  // namespace stoa
