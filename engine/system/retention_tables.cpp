// system.namespaces and system.retention_log.
#include "common/time/calendar.h"
#include "engine/access/visible_catalog.h"
#include "engine/catalog/catalog.h"
#include "engine/context/context.h"
#include "engine/retention/retention_log.h"
#include "engine/retention/retention_plan.h"
#include "engine/system/system_tables.h"

namespace stoa {
namespace {
void listNamespaces(const Context& context, const AddRow& add) {
  const UserPtr user = context.user();
  const auto is_readable = [&](const MergeTreeTable& table) {
    return user->may(Rights::Select, table.database()) && seesTable(*user, table);
  };
  for (RetentionPlan& plan : planRetention(context.catalog(), is_readable)) {
    keepVisible(plan, *user);
    for (const NamespaceUsage& usage : plan.namespaces) {
      PartTotals totals;
      for (const DayUsage& day : usage.days) totals += day.totals;
      const ast::RetentionRule* rule = ruleFor(plan.rules, usage.name);
      add({Value(plan.table->database()), Value(plan.table->name()), Value(namespaceText(usage.name)),
           Value(totals.rows), Value(totals.bytes), Value(totals.parts),
           usage.days.empty() ? Value() : Value(clampToDate(usage.days[0].first_day)),
           Value(rule ? periodText(*rule) : ""), Value(usage.is_protected),
           usage.share_bytes ? Value(*usage.share_bytes) : Value(), Value(plan.excess_bytes)});
    }
  }
}

std::shared_ptr<TableReader> openLog(const Context& context) {
  if (const TablePtr log = context.catalog().findTable(kSystemDatabase, kRetentionLogName))
    return log->read(context, /*final=*/false);
  return makeListedReader("system.retention_log", retentionLogSchema(), [](const AddRow&) {});
}
}  // namespace

void registerRetentionTables(SystemTableRegistry& registry) {
  registry.add("namespaces",
               "Each namespace of each table whose key allows retention: its size, rule and share in bytes.",
               "database String, table String, namespace String, rows UInt64, bytes_on_disk UInt64, parts UInt64, "
               "oldest_day Nullable(Date), retention String, protected UInt8, share Nullable(UInt64), "
               "table_over_budget_bytes UInt64",
               listNamespaces);
  registry.add(kRetentionLogName,
               {"Every day that retention, a budget or DROP NAMESPACE has dropped.", retentionLogSchema(), openLog});
}
}  // namespace stoa
