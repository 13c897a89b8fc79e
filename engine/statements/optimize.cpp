// OPTIMIZE.
#include <algorithm>
#include "engine/access/namespaces.h"
#include "engine/access/visible_catalog.h"
#include "engine/binder/binder.h"
#include "engine/catalog/partitions.h"
#include "engine/catalog/table_engines.h"
#include "engine/context/context.h"
#include "engine/context/context_shared_part.h"
#include "engine/merges/merge_scheduler.h"
#include "engine/merges/table_rewrites.h"
#include "engine/statements/rewriting.h"
#include "engine/statements/statement_registry.h"
#include "engine/statements/table_names.h"
#include "engine/views/view_query.h"

namespace stoa {
namespace {
/// The first merge that is possible. If there is none, each part alone, for its TTL.
std::vector<PartRange> firstMerge(std::span<const PartPtr> parts) {
  std::vector<PartRange> groups = groupForMerging(parts, mergeLimits());
  const auto first =
      std::find_if(groups.begin(), groups.end(), [](const PartRange& group) { return group.size() > 1; });
  return first == groups.end() ? groups : std::vector{*first};
}

/// The columns after DEDUPLICATE BY, or else all that are stored.
std::vector<ExpressionPtr> distinctColumns(const ast::Optimize& statement, const MergeTreeTable& table,
                                           const Context& context) {
  const MergeTreeLayout& layout = table.layout();
  ast::Select select{.columns = statement.deduplicate_by, .from = ast::TableSource{{table.database(), table.name()}}};
  std::vector<ExpressionPtr> columns;
  if (select.columns.empty()) {
    for (const size_t position : layout.stored_columns) columns.push_back(columnOf(layout, position));
    return columns;
  }
  for (const NamedType& named : bindSelect(select, context).header) {
    columns.push_back(
        columnOf(layout, table.definition().requireColumn(named.name, ErrorCode::NO_SUCH_COLUMN_IN_TABLE)));
  }
  for (const size_t position : layout.stored_columns) {
    if (!layout.keysRead(position) || readsColumn(columns, position)) continue;
    throw Error(ErrorCode::THERE_IS_NO_COLUMN, "DEDUPLICATE BY must list every column that a key reads, and lacks {}",
                layout.schema[position].name);
  }
  return columns;
}

void checkOptimizable(const ast::Optimize& statement, const MergeTreeTable& table, const Context& context) {
  if (!table.engine().has_keys) {
    throw Error(ErrorCode::NOT_IMPLEMENTED, "The {} engine has no OPTIMIZE", table.engine().name);
  }
  if (context.shared().merges().isStopped(table)) {
    throw Error(ErrorCode::ABORTED, "Merges of table {} are stopped. Run SYSTEM START MERGES first", table.fullName());
  }
  if (statement.cleanup && table.settings().allow_experimental_replacing_merge_with_cleanup == 0) {
    throw Error(ErrorCode::SUPPORT_IS_DISABLED,
                "CLEANUP needs the table setting allow_experimental_replacing_merge_with_cleanup = 1");
  }
}
}  // namespace

PreparedStatement prepare(const ast::Optimize& statement, StatementInput& input) {
  const Context& context = input.context;
  const MergeTreePtr table = tableWithRows(tableToChange(statement.table, context), context);
  const UserPtr user = context.user();
  requireRights(*user, Rights::All, table->database());
  requireWritableRows(*user, *table);
  checkOptimizable(statement, *table, context);
  std::optional<Value::List> partition;
  if (statement.partition) partition = bindPartition(statement.partition, table->layout(), context.functionContext());
  if (partition && !partition->empty()) requireOwnNamespace(*user, *table, partition->front());
  RowChanges changes{.fold = statement.cleanup ? RowFolding::Occasion::Cleanup : RowFolding::Occasion::Merge};
  if (statement.deduplicate) changes.distinct_by = distinctColumns(statement, *table, context);
  const bool all_parts = statement.final || partition || statement.cleanup;
  const bool compares_rows = statement.deduplicate || (all_parts && table->layout().folding);

  return rewriting(table, context, false, [=, &pool = context.bufferPool()](const MergeTreePtr& present) {
    const PartsSnapshot snapshot = visibleParts(*user, *present);
    const std::vector<PartPtr> parts =
        partition ? partsOfPartition(snapshot, *partition) : partsIn(snapshot, {0, snapshot.size()});
    if (compares_rows) return mergeWholePartitions(present, pool, parts, changes);
    mergeParts(present, pool, parts, all_parts ? groupForMerging(parts, mergeLimits()) : firstMerge(parts));
  });
}
}  // namespace stoa
