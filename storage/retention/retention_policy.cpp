// Expiry by age, and max-min fair shares of a budget.
#include "storage/retention/retention_policy.h"
#include <algorithm>
#include <queue>

namespace stoa {
namespace {
struct Demand {
  NamespaceUsage* usage;
  UInt64 bytes = 0;
  UInt64 untouchable_bytes = 0;

  UInt64 shareAt(UInt64 level) const { return std::clamp(level, untouchable_bytes, bytes); }
  bool operator<(const Demand& other) const { return bytes < other.bytes; }
};

Demand demandOf(NamespaceUsage* usage) {
  Demand demand{usage};
  for (const DayUsage& day : std::span(usage->days).subspan(usage->kept_from)) {
    demand.bytes += day.totals.bytes;
    if (usage->is_protected || day.last_day >= usage->today) demand.untouchable_bytes += day.totals.bytes;
  }
  return demand;
}

UInt64 totalAt(std::span<const Demand> demands, UInt64 level) {
  UInt64 total = 0;
  for (const Demand& demand : demands) total += demand.shareAt(level);
  return total;
}

/// The most that each namespace can be allowed. What those below it do not use is left to the others.
UInt64 fairLevel(std::span<const Demand> demands, UInt64 budget_bytes) {
  UInt64 level = 0;
  for (UInt64 bit = UInt64{1} << 63; bit != 0; bit >>= 1) {
    if (totalAt(demands, level | bit) <= budget_bytes) level |= bit;
  }
  return level;
}
}  // namespace

void expireBefore(NamespaceUsage& usage, Int32 oldest_kept_day) {
  while (usage.expired < usage.days.size() && usage.days[usage.expired].last_day < oldest_kept_day) ++usage.expired;
  usage.kept_from = usage.expired;
}

UInt64 fitBudget(std::span<NamespaceUsage* const> namespaces, UInt64 budget_bytes) {
  std::vector<Demand> demands;
  for (NamespaceUsage* usage : namespaces) demands.push_back(demandOf(usage));
  const UInt64 level = fairLevel(demands, budget_bytes);
  for (const Demand& demand : demands) {
    // One that an earlier budget has cut, and that this one does not, keeps its earlier share.
    if (!demand.usage->share_bytes || level < demand.bytes) demand.usage->share_bytes = demand.shareAt(level);
  }

  UInt64 total = totalAt(demands, UINT64_MAX);
  std::priority_queue<Demand> largest_first(demands.begin(), demands.end());
  while (total > budget_bytes && !largest_first.empty()) {
    Demand largest = largest_first.top();
    largest_first.pop();
    if (largest.bytes == largest.untouchable_bytes) continue;
    const UInt64 freed = largest.usage->days[largest.usage->kept_from++].totals.bytes;
    largest.bytes -= freed;
    total -= freed;
    largest_first.push(largest);
  }
  return total - std::min(total, budget_bytes);
}
}  // namespace stoa
