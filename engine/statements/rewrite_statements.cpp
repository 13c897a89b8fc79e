// The statements that rewrite parts: OPTIMIZE, DELETE, UPDATE, MODIFY COLUMN and MODIFY TTL. Each is one commit, and
// has ended when it answers. The work is done in PreparedStatement::commit, as it waits for the disk part by part.
#include <algorithm>
#include "common/scheduler/worker_pool.h"
#include "engine/binder/binder.h"
#include "engine/catalog/alter_table.h"
#include "engine/catalog/catalog.h"
#include "engine/catalog/define_table.h"
#include "engine/catalog/partitions.h"
#include "engine/catalog/table_ttl.h"
#include "engine/context/context.h"
#include "engine/context/context_shared_part.h"
#include "engine/merges/merge_scheduler.h"
#include "engine/merges/table_rewrites.h"
#include "engine/statements/statement_registry.h"
#include "engine/statements/table_names.h"
#include "sql/formatter.h"

namespace stoa {
namespace {
using MergeTreePtr = std::shared_ptr<const MergeTreeTable>;

/// Runs `rewrite` under the table's claim, and again whenever a part that it read was dropped before its commit.
PreparedStatement rewriting(const MergeTreePtr& table, const Context& context, bool is_mutation,
                            std::function<void()> rewrite) {
  return {.commit = [=, &context, rewrite = std::move(rewrite)] {
    const WorkerPool::StandIn stand_in;
    const MergeScheduler::Claim claim(context.shared().merges(), *table, is_mutation);
    while (true) {
      requireUnaltered(context.catalog().findTable(table->database(), table->name()).get(), *table);
      try {
        return rewrite();
      } catch (const Error& error) {
        if (error.code() != ErrorCode::NO_SUCH_DATA_PART) throw;
      }
      checkCancelled();
    }
  }};
}

/// The first merge that is possible. If there is none, each part alone, for its TTL.
std::vector<PartRange> firstMerge(std::span<const PartPtr> parts) {
  std::vector<PartRange> groups = groupForMerging(parts, mergeLimits());
  const auto first =
      std::find_if(groups.begin(), groups.end(), [](const PartRange& group) { return group.size() > 1; });
  return first == groups.end() ? groups : std::vector{*first};
}

bool isReadByKey(const MergeTreeLayout& layout, size_t position) {
  const auto reads_it = [&](const ExpressionPtr& element) {
    const std::vector<ColumnId> inputs = columnsOf(*element);
    return std::find(inputs.begin(), inputs.end(), position) != inputs.end();
  };
  return std::any_of(layout.partition_key.begin(), layout.partition_key.end(), reads_it) ||
         std::any_of(layout.sorting_key.begin(), layout.sorting_key.end(), reads_it);
}

size_t updatableColumn(const MergeTreeTable& table, const std::string& name) {
  const size_t position = positionOfColumn(table.definition(), name, ErrorCode::NO_SUCH_COLUMN_IN_TABLE);
  if (isReadByKey(table.layout(), position)) {
    throw Error(ErrorCode::CANNOT_UPDATE_COLUMN, "Column {} cannot be updated: a key reads it", name);
  }
  return position;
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

PreparedStatement prepare(const ast::Optimize& statement, StatementInput& input) {
  const Context& context = input.context;
  const MergeTreePtr table = tableToWrite(statement.table, context);
  if (context.shared().merges().isStopped(*table)) {
    throw Error(ErrorCode::ABORTED, "Merges of table {} are stopped. Run SYSTEM START MERGES first", table->fullName());
  }
  std::optional<Value::List> partition;
  if (statement.partition) partition = bindPartition(statement.partition, table->layout(), context.functionContext());
  return rewriting(table, context, false, [=, &pool = context.bufferPool(), final = statement.final] {
    const PartsSnapshot snapshot = table->parts();
    const std::vector<PartPtr> parts =
        partition ? partsOfPartition(snapshot, *partition) : partsIn(snapshot, {0, snapshot.size()});
    mergeParts(table, pool, parts, final || partition ? groupForMerging(parts, mergeLimits()) : firstMerge(parts));
  });
}

PreparedStatement prepare(const ast::Mutation& statement, StatementInput& input) {
  const Context& context = input.context;
  const FunctionContext functions = context.functionContext();
  const MergeTreePtr table = tableToWrite(statement.table, context);
  const MergeTreeLayout& layout = table->layout();
  std::vector<ast::ExprPtr> written{statement.where};
  for (const ast::Mutation::Assignment& assignment : statement.assignments) written.push_back(assignment.value);
  Schema stored = layout.schema;
  for (NamedType& column : stored) column.type = column.type.asStored();
  const std::vector<ExpressionPtr> bound = bindRowExpressions(std::move(written), stored, context);

  const ExpressionPtr condition = conditionOf(bound[0], functions);
  RowChanges changes{.removed = statement.assignments.empty() ? condition : nullptr};
  for (size_t index = 0; index < statement.assignments.size(); ++index) {
    const std::string& name = statement.assignments[index].column;
    const size_t position = updatableColumn(*table, name);
    const DataType& type = layout.schema[position].type;
    const ExpressionPtr value =
        makeCall("if", {condition, makeCast(bound[index + 1], type, functions), columnOf(layout, position)}, functions);
    if (!changes.columns.emplace(position, makeCast(value, type, functions)).second) {
      throw Error(ErrorCode::BAD_ARGUMENTS, "Column {} is assigned twice", name);
    }
  }
  return rewriting(table, context, true,
                   [=, &pool = context.bufferPool()] { mutateParts(table, pool, condition, changes); });
}

PreparedStatement prepare(const ast::ModifyColumn& statement, StatementInput& input) {
  const Context& context = input.context;
  const FunctionContext functions = context.functionContext();
  const MergeTreePtr table = tableToWrite(statement.table, context);
  const TableDefinition& before = table->definition();
  const auto is_named = [&](const ColumnDescription& column) { return column.name == statement.column.name; };
  if (statement.if_exists && std::none_of(before.columns.begin(), before.columns.end(), is_named)) return {};
  const size_t position = positionOfColumn(before, statement.column.name, ErrorCode::NOT_FOUND_COLUMN_IN_BLOCK);
  const ColumnDescription& old_column = before.columns[position];
  const bool changes_type = !statement.column.type.empty() && describeColumn(statement.column).type != old_column.type;
  if (changes_type && isReadByKey(table->layout(), position)) {
    throw Error(ErrorCode::ALTER_OF_COLUMN_IS_FORBIDDEN, "The type of column {} cannot change: a key reads it",
                old_column.name);
  }
  const TableDefinition after = modifyColumn(before, statement, functions);
  const ColumnDescription& column = *std::find_if(after.columns.begin(), after.columns.end(), is_named);

  RowChanges changes;
  // Parts from before the column was added show its DEFAULT, so the old one must be written down before it changes.
  if (changes_type || (column.added_at != 0 && column.default_expression != old_column.default_expression)) {
    changes.columns[position] = makeCast(columnOf(table->layout(), position), column.type, functions);
  }
  return rewriting(table, context, true,
                   [=, &context] { redefineTable(context.catalog(), table, context.bufferPool(), after, changes); });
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
  const RowChanges changes{.removed = bindExpired(after)};
  return rewriting(table, context, true, [=, &context] {
    redefineTable(context.catalog(), table, context.bufferPool(), after, changes);
    if (const TablePtr next = context.catalog().findTable(table->database(), table->name()))
      context.shared().merges().review(*next);
  });
}
}  // namespace stoa
