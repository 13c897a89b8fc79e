// Sums up parts by namespace and day, and hands them to the policy.
#include "engine/retention/retention_plan.h"
#include <sys/statvfs.h>
#include <algorithm>
#include <cstring>
#include <ctime>
#include "common/scheduler/task_group.h"
#include "engine/access/namespaces.h"
#include "engine/catalog/catalog.h"

namespace stoa {
namespace {
UInt64 fileSystemBytes(const std::string& path) {
  struct statvfs status{};
  if (statvfs(path.c_str(), &status) != 0) {
    throw Error(ErrorCode::SYSTEM_ERROR, "Cannot find the size of the file system of {}: {}", path,
                std::strerror(errno));
  }
  return UInt64{status.f_blocks} * status.f_frsize;
}

/// A key may have elements between the namespace and the date, so days need not come in order.
void addPart(NamespaceUsage& usage, const PartPtr& part, const RetentionKey& key) {
  const auto [first_day, last_day] = key.daysOf(*part);
  auto day = std::ranges::lower_bound(usage.days, first_day, {}, &DayUsage::first_day);
  if (day == usage.days.end() || day->first_day != first_day) day = usage.days.insert(day, {first_day, last_day});
  day->totals += {1, part->rows, part->bytes};
  day->parts.push_back(part);
}

/// Applies the table's rules and its own budget.
RetentionPlan planTable(std::shared_ptr<const MergeTreeTable> table, const RetentionKey& key) {
  RetentionPlan plan{.rules = readRetentionRules(table->definition())};
  std::map<Value, NamespaceUsage> by_name;
  for (const auto& [name_space, rule] : plan.rules) {
    if (!name_space.isNull()) by_name.try_emplace(name_space);
  }
  table->parts().forEach([&](const PartPtr& part) { addPart(by_name[key.namespaceOf(*part)], part, key); });

  const Int32 today = key.dayAt(std::time(nullptr));
  for (auto& [name_space, usage] : by_name) {
    usage.name = name_space;
    usage.today = today;
    if (const ast::RetentionRule* rule = ruleFor(plan.rules, name_space)) {
      usage.is_protected = rule->is_protected;
      expireBefore(usage, oldestKeptDay(*rule, today));
    }
    plan.namespaces.push_back(std::move(usage));
  }
  plan.table = std::move(table);
  return plan;
}

void shareBudget(std::span<RetentionPlan* const> plans, UInt64 budget_bytes) {
  std::vector<NamespaceUsage*> namespaces;
  for (RetentionPlan* plan : plans) {
    for (NamespaceUsage& usage : plan->namespaces) namespaces.push_back(&usage);
  }
  const UInt64 excess = fitBudget(namespaces, budget_bytes);
  for (RetentionPlan* plan : plans) plan->excess_bytes = std::max(plan->excess_bytes, excess);
}

double diskShareOf(const RetentionPlan* plan) { return plan->table->settings().target_disk_utilization; }

/// The tables that ask for a fraction or less must together fit in that fraction. So no table is cut for the sake of
/// a smaller fraction than its own.
void shareDisk(std::span<RetentionPlan> plans, const std::string& directory) {
  std::vector<RetentionPlan*> sharing;
  for (RetentionPlan& plan : plans) {
    if (diskShareOf(&plan) > 0) sharing.push_back(&plan);
  }
  std::ranges::stable_sort(sharing, {}, diskShareOf);
  for (size_t count = 1; count <= sharing.size(); ++count) {
    const double fraction = diskShareOf(sharing[count - 1]);
    if (count < sharing.size() && diskShareOf(sharing[count]) == fraction) continue;
    const UInt64 disk_bytes = fileSystemBytes(directory);  // Some file systems report no size, and so give no budget.
    if (disk_bytes > 0)
      shareBudget({sharing.data(), count}, static_cast<UInt64>(fraction * static_cast<double>(disk_bytes)));
  }
}
}  // namespace

std::vector<RetentionPlan> planRetention(const Catalog& catalog,
                                         const std::function<bool(const MergeTreeTable&)>& wanted) {
  std::vector<RetentionPlan> plans;
  for (const TablePtr& any_table : catalog.tables()) {
    checkCancelled();
    const auto table = std::dynamic_pointer_cast<const MergeTreeTable>(any_table);
    if (!table || !(wanted(*table) || table->settings().target_disk_utilization > 0)) continue;
    const std::optional<RetentionKey> key = RetentionKey::ifItFits(*table);
    if (!key) continue;
    RetentionPlan* const plan = &plans.emplace_back(planTable(table, *key));
    if (const UInt64 budget = table->settings().storage_budget_bytes; budget > 0) shareBudget({&plan, 1}, budget);
  }
  shareDisk(plans, catalog.dataDirectory());
  std::erase_if(plans, [&](const RetentionPlan& plan) { return !wanted(*plan.table); });
  return plans;
}

RetentionPlan planRetention(const Catalog& catalog, std::string_view database, std::string_view table) {
  while (true) {  // Again only if the table is replaced meanwhile.
    const auto found = MergeTreeTable::from(catalog.table(database, table));
    const RetentionKey refuses_unfit_key(found->definition(), found->layout());
    std::vector<RetentionPlan> plans =
        planRetention(catalog, [&](const MergeTreeTable& other) { return &other == found.get(); });
    if (!plans.empty()) return std::move(plans[0]);
  }
}

void keepVisible(RetentionPlan& plan, const User& user) {
  if (seesAllRows(user, *plan.table)) return;
  std::erase_if(plan.namespaces,
                [&](const NamespaceUsage& usage) { return !seesNamespace(user, *plan.table, usage.name); });
  for (NamespaceUsage& usage : plan.namespaces) usage.share_bytes.reset();
  plan.excess_bytes = 0;
}

NamespaceUsage usageOf(const PartsSnapshot& parts, const RetentionKey& key, const Value& name_space) {
  NamespaceUsage usage{.name = name_space};
  const size_t begin = parts.partitionPoint([&](const PartEntry& part) { return key.namespaceOf(part) < name_space; });
  const size_t end = parts.partitionPoint([&](const PartEntry& part) { return key.namespaceOf(part) <= name_space; });
  for (size_t position = begin; position < end; ++position) addPart(usage, parts.at(position), key);
  return usage;
}

std::string describeExcess(const RetentionPlan& plan) {
  return fmt::format(
      "Table {} stays {} bytes over its budget: today's partitions and protected namespaces are never cut for space",
      plan.table->fullName(), plan.excess_bytes);
}
}  // namespace stoa
