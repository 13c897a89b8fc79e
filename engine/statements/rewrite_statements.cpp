// The statements that change the values in parts: DELETE, UPDATE, MODIFY COLUMN, MODIFY TTL and MATERIALIZE.
#include <algorithm>
#include "engine/access/namespaces.h"
#include "engine/binder/binder.h"
#include "engine/catalog/alter_table.h"
#include "engine/catalog/catalog.h"
#include "engine/catalog/column_defaults.h"
#include "engine/catalog/define_table.h"
#include "engine/catalog/partitions.h"
#include "engine/catalog/table_keys.h"
#include "engine/catalog/table_ttl.h"
#include "engine/context/context.h"
#include "engine/context/context_shared_part.h"
#include "engine/merges/merge_scheduler.h"
#include "engine/merges/table_rewrites.h"
#include "engine/statements/rewriting.h"
#include "engine/statements/statement_registry.h"
#include "engine/statements/table_names.h"
#include "sql/formatter.h"
#include "sql/parser.h"

namespace stoa {
namespace {
void requireChangeable(const MergeTreeLayout& layout, size_t position) {
  if (!layout.keysRead(position) && !(layout.folding && layout.folding->ranksBy(position))) return;
  throw Error(ErrorCode::CANNOT_UPDATE_COLUMN, "Column {} cannot be updated: {} reads it", layout.schema[position].name,
              layout.keysRead(position) ? "a key" : "the engine");
}

size_t updatableColumn(const MergeTreeTable& table, const std::string& name) {
  const size_t position = table.definition().requireColumn(name, ErrorCode::NO_SUCH_COLUMN_IN_TABLE);
  const ColumnDescription& column = table.definition().columns[position];
  if (column.kind != ColumnKind::Ordinary) {
    throw Error(column.isStored() ? ErrorCode::CANNOT_UPDATE_COLUMN : ErrorCode::NO_SUCH_COLUMN_IN_TABLE,
                "The {} column {} cannot be updated", column.kindName(), name);
  }
  requireChangeable(table.layout(), position);
  return position;
}

/// Such an expression can be computed only while a row is inserted.
bool readsEphemeral(const ExpressionPtr& expression, const TableDefinition& definition) {
  return std::ranges::any_of(columnsOf(*expression), [&](ColumnId id) { return !definition.columns[id].isStored(); });
}

/// Adds to the new `values`, which are by position, those of the MATERIALIZED columns that follow from them.
void addMaterialized(const MergeTreeTable& table, std::vector<ExpressionPtr>& values, const FunctionContext& context) {
  const TableDefinition& definition = table.definition();
  for (const auto& [position, expression] : bindDefaults(definition, context)) {
    if (definition.columns[position].kind != ColumnKind::Materialized || readsEphemeral(expression, definition))
      continue;
    if (std::ranges::none_of(columnsOf(*expression), [&](ColumnId id) { return values[id] != nullptr; })) continue;
    requireChangeable(table.layout(), position);
    values[position] = substituteColumns(expression, values);
  }
}

/// Whether stored values of type `before` mean the same as `after`.
bool readsAs(const DataType& before, const DataType& after) {
  if (!before.isEnum() || before.id() != after.id() || before.isNullable() != after.isNullable())
    return before == after;
  return std::ranges::all_of(before.enumValues(),
                             [&](const EnumValue& value) { return std::ranges::count(after.enumValues(), value) > 0; });
}

/// What MATERIALIZE COLUMN writes: a MATERIALIZED column is computed anew, and one with a DEFAULT keeps its values.
RowChanges materializing(const MergeTreeTable& table, size_t position, const FunctionContext& context) {
  const TableDefinition& definition = table.definition();
  const ColumnDescription& column = definition.columns[position];
  if (column.default_expression.empty() || !column.isStored()) {
    throw Error(ErrorCode::BAD_ARGUMENTS, "Column {} has no DEFAULT or MATERIALIZED expression", column.name);
  }
  if (column.kind == ColumnKind::Ordinary) return {};
  requireChangeable(table.layout(), position);
  const std::vector<ColumnDefault> defaults = bindDefaults(definition, context);
  const ExpressionPtr value = std::ranges::find(defaults, position, &ColumnDefault::position)->expression;
  if (readsEphemeral(value, definition)) {
    throw Error(ErrorCode::BAD_ARGUMENTS, "Column {} is computed from an EPHEMERAL one, whose values are gone",
                column.name);
  }
  return {.columns = {{position, value}}};
}

/// The stored values as the type of `column`. If that has no NULL, its DEFAULT takes their place.
ExpressionPtr converted(const MergeTreeLayout& layout, size_t position, const ColumnDescription& column,
                        const FunctionContext& context) {
  const ExpressionPtr stored = columnOf(layout, position);
  if (!stored->type.isNullable() || column.type.isNullable() || column.default_expression.empty()) {
    return makeCast(stored, column.type, context);
  }
  const ExpressionPtr fallback = bindExpression(*parseExpression(column.default_expression), layout.schema, context);
  const ExpressionPtr value = makeCast(makeCall("assumeNotNull", {stored}, context), column.type, context);
  const ExpressionPtr is_null = makeCall("isNull", {stored}, context);
  return makeCast(makeCall("if", {is_null, makeCast(fallback, column.type, context), value}, context), column.type,
                  context);
}

/// As UInt8.
ExpressionPtr conditionOf(const ExpressionPtr& where, const FunctionContext& context) {
  if (!where->type.isNumber() && where->type.id() != TypeId::Nothing) {
    throw Error(ErrorCode::ILLEGAL_TYPE_OF_COLUMN_FOR_FILTER, "A condition must be a number, not {}",
                where->type.name());
  }
  if (!where->deterministic) {
    throw Error(ErrorCode::BAD_ARGUMENTS, "The condition of a DELETE or UPDATE must be deterministic, and {} is not",
                toString(*where));
  }
  return where->type.physical() == PhysicalType::UInt8 ? where : makeCall("toBool", {where}, context);
}
}  // namespace

PreparedStatement prepare(const ast::Mutation& statement, StatementInput& input) {
  const Context& context = input.context;
  const FunctionContext functions = context.functionContext();
  const MergeTreePtr table = tableToWrite(statement.table, context);
  requireWritableRows(*context.user(), *table);
  const MergeTreeLayout& layout = table->layout();
  std::vector<ast::ExprPtr> written{statement.where};
  for (const ast::Mutation::Assignment& assignment : statement.assignments) written.push_back(assignment.value);
  Schema stored = layout.schema;
  for (NamedType& column : stored) column.type = column.type.asStored();
  const std::vector<ExpressionPtr> bound = bindRowExpressions(std::move(written), stored, context);

  const std::vector<ExpressionPtr> aliases = bindAliases(table->definition(), functions);
  const ExpressionPtr condition = conditionOf(substituteColumns(bound[0], aliases), functions);
  std::vector<ExpressionPtr> values(layout.schema.size());
  for (size_t index = 0; index < statement.assignments.size(); ++index) {
    const std::string& name = statement.assignments[index].column;
    const size_t position = updatableColumn(*table, name);
    if (values[position]) throw Error(ErrorCode::BAD_ARGUMENTS, "Column {} is assigned twice", name);
    values[position] = makeCast(substituteColumns(bound[index + 1], aliases), layout.schema[position].type, functions);
  }
  addMaterialized(*table, values, functions);

  RowChanges changes{.removed = statement.assignments.empty() ? condition : nullptr};
  for (size_t position = 0; position < values.size(); ++position) {
    if (!values[position]) continue;
    const ExpressionPtr value = makeCall("if", {condition, values[position], columnOf(layout, position)}, functions);
    changes.columns[position] = makeCast(value, layout.schema[position].type, functions);
  }
  const PartTest is_own = [table, user = context.user()](const PartEntry& part) {
    return seesPartition(*user, *table, part.partition);
  };
  return rewriting(table, context, true, [=, &pool = context.bufferPool()](const MergeTreePtr& present) {
    mutateParts(present, pool, condition, changes, is_own);
  });
}

PreparedStatement prepare(const ast::ModifyColumn& statement, StatementInput& input) {
  const Context& context = input.context;
  const FunctionContext functions = context.functionContext();
  const MergeTreePtr table = tableToWrite(statement.table, context);
  const TableDefinition& before = table->definition();
  if (statement.if_exists && !before.findColumn(statement.column.name)) return {};
  const size_t position = before.requireColumn(statement.column.name, ErrorCode::NOT_FOUND_COLUMN_IN_BLOCK);
  const ColumnDescription& old_column = before.columns[position];
  const bool changes_type =
      !statement.column.type.empty() && !readsAs(old_column.type, describeColumn(statement.column).type);
  if (changes_type && table->layout().keysRead(position)) {
    throw Error(ErrorCode::ALTER_OF_COLUMN_IS_FORBIDDEN, "The type of column {} cannot change: a key reads it",
                old_column.name);
  }
  TableDefinition after = modifyColumn(before, statement, functions);
  if (after.findColumn(old_column.name) != position) keepOrderOfPartitionSources(table->layout(), after);
  const ColumnDescription& column = after.columns[*after.findColumn(old_column.name)];

  RowChanges changes;
  // Parts from before the column was added show its DEFAULT, so the old one must be written down before it changes.
  const bool changes_fallback = column.added_at != 0 && column.default_expression != old_column.default_expression;
  if ((changes_type || changes_fallback) && old_column.isStored() && column.isStored()) {
    changes.columns[position] = converted(table->layout(), position, column, functions);
  }
  return rewriting(table, context, true, [=, &context](const MergeTreePtr&) {
    redefineTable(context.catalog(), table, context.bufferPool(), after, changes);
  });
}

PreparedStatement prepare(const ast::Materialize& statement, StatementInput& input) {
  const Context& context = input.context;
  const MergeTreePtr table = tableToWrite(statement.table, context);
  const TableDefinition& definition = table->definition();
  RowChanges changes;
  UInt32 id = 0;
  if (statement.is_index) {
    if (statement.if_exists && std::ranges::count(definition.indexes, statement.name, &IndexDescription::name) == 0)
      return {};
    id = definition.indexes[requireIndex(definition, statement.name)].id;
    if (std::ranges::count(table->layout().skip_indexes, id, &SkipIndex::id) == 0) return {};
  } else {
    if (statement.if_exists && !definition.findColumn(statement.name)) return {};
    const size_t position = definition.requireColumn(statement.name, ErrorCode::NO_SUCH_COLUMN_IN_TABLE);
    id = definition.columns[position].id;
    changes = materializing(*table, position, context.functionContext());
  }
  std::optional<Value::List> partition;
  if (statement.partition) partition = bindPartition(statement.partition, table->layout(), context.functionContext());
  BufferPool& pool = context.bufferPool();
  const PartTest needs_it = [=, &pool](const PartEntry& part) {
    if (partition && part.partition != *partition) return false;
    return !changes.columns.empty() || !PartReader(part.file, pool).findColumn(id);
  };
  return rewriting(table, context, true,
                   [=, &pool](const MergeTreePtr& present) { mutateParts(present, pool, nullptr, changes, needs_it); });
}

PreparedStatement prepare(const ast::ModifyTtl& statement, StatementInput& input) {
  const Context& context = input.context;
  const MergeTreePtr table = tableToWrite(statement.table, context);
  TableDefinition after = table->definition();
  if (statement.ttl) {
    after.extras[kTtlExtra] = formatExpression(*statement.ttl);
  } else if (after.extras.erase(kTtlExtra) == 0) {
    throw Error(ErrorCode::BAD_ARGUMENTS, "Table {} has no TTL to remove", table->fullName());
  }
  checkDefinition(after, context.functionContext());
  const RowChanges changes{.removed = bindExpired(after)};
  return rewriting(table, context, true, [=, &context](const MergeTreePtr&) {
    redefineTable(context.catalog(), table, context.bufferPool(), after, changes);
    if (const TablePtr next = context.catalog().findTable(table->database(), table->name()))
      context.shared().merges().review(*next);
  });
}
}  // namespace stoa
