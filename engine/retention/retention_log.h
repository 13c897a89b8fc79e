// Drops days of namespaces, and records that in system.retention_log.
#pragma once
#include "engine/catalog/merge_tree_table.h"
#include "storage/retention/retention_policy.h"

namespace stoa {
class Catalog;

constexpr std::string_view kRetentionLogName = "retention_log";

// The reasons for which a day goes.
constexpr std::string_view kExpired = "retention";
constexpr std::string_view kOverBudget = "budget";
constexpr std::string_view kNamespaceDropped = "drop namespace";

struct DroppedDay {
  const NamespaceUsage* name_space;
  const DayUsage* day;
  std::string_view reason;
};

/// The log is a MergeTree table of these columns, which the first drop creates.
const Schema& retentionLogSchema();

/// Removes the days' parts and adds their rows to the log in one commit, so that no crash can part the two.
/// Returns false, with nothing changed, if a part is gone or `table` has been altered since they were chosen.
bool dropAndLog(Catalog& catalog, const MergeTreeTable& table, std::span<const DroppedDay> days);
}  // namespace stoa
