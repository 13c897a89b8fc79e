// Drops days of namespaces, and records that in system.retention_log.
#pragma once
#include "engine/catalog/merge_tree_table.h"
#include "storage/retention/retention_policy.h"

namespace stoa {
class ContextSharedPart;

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
/// If the disk is too full even for those rows, the parts still go, and the server's own log says which.
/// Returns false, with nothing changed, if a part is gone or `table` has been altered since they were chosen.
bool dropAndLog(const ContextSharedPart& server, const MergeTreeTable& table, std::span<const DroppedDay> days);
}  // namespace stoa
