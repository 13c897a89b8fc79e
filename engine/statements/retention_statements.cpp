// SET RETENTION, DROP RETENTION, DROP NAMESPACE and EXPLAIN RETENTION.
#include "common/time/calendar.h"
#include "common/types/type_parser.h"
#include "engine/catalog/catalog.h"
#include "engine/context/context.h"
#include "engine/retention/apply_retention.h"
#include "engine/statements/statement_registry.h"
#include "engine/statements/table_names.h"
#include "engine/system/listed_rows.h"

namespace stoa {
namespace {
PreparedStatement changeRules(const ast::TableName& name, const Context& context,
                              std::function<void(const MergeTreeTable&, TableDefinition&)> change) {
  return {.commit = [&name, &context, change = std::move(change)] {
    context.catalog().alterTable(databaseOf(name, context), name.table, [&](const TablePtr& table) {
      Alteration alteration{table->definition()};
      change(*MergeTreeTable::from(table), alteration.definition);
      return alteration;
    });
  }};
}

std::string explainDrop(const RetentionPlan& plan, const DroppedDay& dropped) {
  if (dropped.reason == kExpired) return "Older than " + periodText(*ruleFor(plan.rules, dropped.name_space->name));
  const std::optional<UInt64> share = dropped.name_space->share_bytes;
  return "Above the namespace's share" + (share ? fmt::format(" of {} bytes", *share) : "");
}
}  // namespace

PreparedStatement prepare(const ast::SetRetention& statement, StatementInput& input) {
  return changeRules(statement.table, input.context, [&](const MergeTreeTable& table, TableDefinition& definition) {
    addRetentionRules({&statement.rule, 1}, definition, table.fullName());
  });
}

PreparedStatement prepare(const ast::DropRetention& statement, StatementInput& input) {
  return changeRules(statement.table, input.context, [&](const MergeTreeTable& table, TableDefinition& definition) {
    RetentionRules rules = readRetentionRules(definition);
    rules.erase(RetentionKey(definition, table.layout()).namespaceNamed(statement.name_space));
    writeRetentionRules(rules, definition);
  });
}

PreparedStatement prepare(const ast::DropNamespace& statement, StatementInput& input) {
  return {.commit = [&statement, &context = input.context] {
    dropNamespace(context.shared(), databaseOf(statement.table, context), statement.table.table, statement.name_space,
                  *context.user());
  }};
}

PreparedStatement prepare(const ast::ExplainRetention& statement, StatementInput& input) {
  const Context& context = input.context;
  RetentionPlan plan = planRetention(context.catalog(), databaseOf(statement.table, context), statement.table.table);
  keepVisible(plan, *context.user());
  std::vector<Value::List> rows;
  for (const DroppedDay& dropped : droppedDays(plan)) {
    rows.push_back({Value(namespaceText(dropped.name_space->name)), Value(clampToDate(dropped.day->first_day)),
                    Value(dropped.day->totals.rows), Value(dropped.day->totals.bytes), Value(dropped.reason),
                    Value(explainDrop(plan, dropped))});
  }
  if (plan.excess_bytes > 0) {
    rows.push_back(
        {Value(""), Value(), Value(0U), Value(plan.excess_bytes), Value("over budget"), Value(describeExcess(plan))});
  }
  return answerWith(
      parseSchema("namespace String, day Nullable(Date), rows UInt64, bytes UInt64, reason String, details String"),
      std::move(rows));
}
}  // namespace stoa
