// What retention would drop from each table at one moment.
#pragma once
#include "engine/retention/retention_key.h"
#include "storage/retention/retention_policy.h"

namespace stoa {
class Catalog;
struct User;

struct RetentionPlan {
  std::shared_ptr<const MergeTreeTable> table;
  RetentionRules rules;
  /// Sorted. Those that have a rule but no rows are here too.
  std::vector<NamespaceUsage> namespaces;
  /// By how much what may not be cut exceeds a budget that the table falls under.
  UInt64 excess_bytes = 0;
};

/// Plans for the tables that `wanted` picks and whose keys fit. Tables that share the disk are weighed together,
/// wanted or not. Visits each of their parts once, and does no I/O.
std::vector<RetentionPlan> planRetention(const Catalog& catalog,
                                         const std::function<bool(const MergeTreeTable&)>& wanted);
/// Throws if there is no such table or its key does not fit.
RetentionPlan planRetention(const Catalog& catalog, std::string_view database, std::string_view table);

/// Takes out the namespaces that the user does not see, and the figures from which their sizes would follow.
void keepVisible(RetentionPlan& plan, const User& user);

/// One namespace's days, with nothing decided. Visits only its own parts.
NamespaceUsage usageOf(const PartsSnapshot& parts, const RetentionKey& key, const Value& name_space);

/// For the log and for EXPLAIN: what a plan's `excess_bytes` means.
std::string describeExcess(const RetentionPlan& plan);
}  // namespace stoa
