#include "engine/catalog/table_keys.h"

#include <algorithm>
#include <set>
#include "common/io/binary.h"
#include "common/time/time_zone.h"
#include "engine/binder/binder.h"
#include "engine/catalog/column_defaults.h"
#include "engine/catalog/table_engines.h"
#include "engine/catalog/table_settings.h"
#include "engine/functions/casts/conversion.h"
#include "engine/functions/function_context.h"
#include "sql/parser.h"

namespace stoa {
namespace {
FunctionContext keyContext(const TableDefinition& definition) {
  const TimeZone& zone = TimeZone::byName(definition.time_zone);
  return {.time_zone = &zone, .server_time_zone = &zone};
}

std::vector<ExpressionPtr> bindKey(const KeyText& key, const Schema& schema, const FunctionContext& context) {
  std::vector<ExpressionPtr> elements;
  for (const std::string& text : key) elements.push_back(bindExpression(*parseExpression(text), schema, context));
  return elements;
}

ExpressionPtr bindFallback(const ColumnDescription& column, const Schema& schema, FunctionContext context) {
  if (column.added_at == 0 && column.isStored()) return nullptr;
  if (column.default_expression.empty()) return makeConstant(zeroOf(column.type), column.type);
  context.now = column.added_at;
  return makeCast(bindExpression(*parseExpression(column.default_expression), schema, context), column.type, context);
}

bool containsType(const DataType& type, bool (DataType::*test)() const) {
  const auto children = type.children();
  return (type.*test)() || std::any_of(children.begin(), children.end(),
                                       [&](const DataType& child) { return containsType(child, test); });
}

std::vector<ExpressionPtr> bindThroughAliases(const KeyText& key, const TableDefinition& definition,
                                              const FunctionContext& context) {
  std::vector<ExpressionPtr> elements = bindKey(key, definition.schema(), context);
  const std::vector<ExpressionPtr> aliases = bindAliases(definition, context);
  for (ExpressionPtr& element : elements) element = substituteColumns(element, aliases);
  return elements;
}

void requireStored(std::string_view which, std::span<const ExpressionPtr> elements, const TableDefinition& definition) {
  for (size_t position = 0; position < definition.columns.size(); ++position) {
    const ColumnDescription& column = definition.columns[position];
    if (column.isStored() || !readsColumn(elements, position)) continue;
    throw Error(ErrorCode::UNKNOWN_IDENTIFIER, "The {} cannot read the {} column {}, which is not stored", which,
                column.kindName(), column.name);
  }
}

/// Each element must follow from a row's stored values alone. Returns them bound.
std::vector<ExpressionPtr> checkElements(std::string_view which, const KeyText& key,
                                         const TableDefinition& definition) {
  FunctionContext context = keyContext(definition);
  std::vector<ExpressionPtr> elements = bindThroughAliases(key, definition, context);
  requireStored(which, elements, definition);
  // now() and its like fold to constants, which shows only when they are bound for two different queries.
  context.now = 1'234'567'891;
  context.current_database = context.query_id = "other";
  const std::vector<ExpressionPtr> later = bindThroughAliases(key, definition, context);

  for (size_t index = 0; index < key.size(); ++index) {
    const Expression& element = *elements[index];
    if (!element.deterministic || !sameExpression(element, *later[index])) {
      throw Error(ErrorCode::BAD_ARGUMENTS, "The {} must be deterministic, and {} is not", which, key[index]);
    }
    if (columnsOf(element).empty()) {
      throw Error(ErrorCode::ILLEGAL_COLUMN,
                  "The {} cannot contain constants, and {} is one. For no key, write tuple()", which, key[index]);
    }
  }
  return elements;
}

/// Returns the bound elements.
std::vector<ExpressionPtr> checkKey(std::string_view which, const KeyText& key, const TableDefinition& definition) {
  requireStored(which, bindKey(key, definition.schema(), keyContext(definition)), definition);
  std::vector<ExpressionPtr> elements = checkElements(which, key, definition);
  for (size_t index = 0; index < key.size(); ++index) {
    const Expression& element = *elements[index];
    if (containsType(element.type, &DataType::isNullable) && readTableSettings(definition).allow_nullable_key == 0) {
      throw Error(ErrorCode::ILLEGAL_COLUMN,
                  "The {} contains {} of the nullable type {}. To allow that, add SETTINGS allow_nullable_key = 1",
                  which, key[index], element.type.name());
    }
  }
  return elements;
}

constexpr const char* kSourceOrderExtra = "partition_sources";

/// Those whose ids the definition lists come first, in that order.
void orderPartitionSources(const TableDefinition& definition, MergeTreeLayout& layout) {
  const auto listed = definition.extras.find(kSourceOrderExtra);
  if (listed == definition.extras.end()) return;
  std::vector<UInt32> ids;
  for (BinaryReader in(listed->second, "Its definition"); !in.atEnd();) ids.push_back(in.readVarint32());
  std::ranges::stable_sort(layout.partition_sources, {},
                           [&](ColumnId source) { return std::ranges::find(ids, layout.column_ids[source]); });
}
}  // namespace

MergeTreeLayout bindLayout(std::string name, const TableDefinition& definition) {
  MergeTreeLayout layout{
      .name = std::move(name), .schema_version = definition.schema_version, .schema = definition.schema()};
  const FunctionContext context = keyContext(definition);
  for (const ColumnDescription& column : definition.columns) {
    if (column.isStored()) layout.stored_columns.push_back(layout.column_ids.size());
    layout.column_ids.push_back(column.id);
    layout.fallbacks.push_back(bindFallback(column, layout.schema, context));
  }
  layout.partition_key = bindKey(definition.partition_key, layout.schema, context);
  layout.sorting_key = bindKey(definition.sorting_key, layout.schema, context);
  layout.partition_sources = columnsOfAll(layout.partition_key);
  orderPartitionSources(definition, layout);

  for (const IndexDescription& index : definition.indexes) {
    std::optional<SkipIndex> bound = bindSkipIndex(index, bindThroughAliases(index.elements, definition, context));
    if (bound) layout.skip_indexes.push_back(std::move(*bound));
  }
  if (const auto bind = engineOf(definition).bind_folding) layout.folding = bind(definition, layout);
  return layout;
}

void keepOrderOfPartitionSources(const MergeTreeLayout& layout, TableDefinition& later) {
  if (layout.partition_sources.size() < 2) return;
  BinaryWriter ids;
  for (const ColumnId source : layout.partition_sources) ids.writeVarint(layout.column_ids[source]);
  later.extras[kSourceOrderExtra] = std::move(ids).finish();
}

void checkKeys(const TableDefinition& definition) {
  const TableSettings settings = readTableSettings(definition);
  for (const ExpressionPtr& element : checkKey("partition key", definition.partition_key, definition)) {
    if (containsType(element->type, &DataType::isFloat) && settings.allow_floating_point_partition_key == 0) {
      throw Error(ErrorCode::BAD_ARGUMENTS,
                  "The partition key contains {} of the floating-point type {}. To allow that, add SETTINGS "
                  "allow_floating_point_partition_key = 1",
                  toString(*element), element->type.name());
    }
  }

  const KeyText& sorting = definition.sorting_key;
  checkKey("sorting key", sorting, definition);
  std::set<std::string_view> seen;
  for (const std::string& element : sorting) {
    if (!seen.insert(element).second) throw Error(ErrorCode::BAD_ARGUMENTS, "The sorting key has {} twice", element);
  }
  const KeyText& primary = definition.primary_key;
  if (primary.size() > sorting.size() || !std::equal(primary.begin(), primary.end(), sorting.begin())) {
    throw Error(ErrorCode::BAD_ARGUMENTS, "The primary key ({}) must be a prefix of the sorting key ({})",
                joinKey(primary), joinKey(sorting));
  }
  for (const IndexDescription& index : definition.indexes)
    checkElements("index " + index.name, index.elements, definition);
  bindLayout("", definition);
}
}  // namespace stoa
