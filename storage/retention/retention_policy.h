// Decides which days of which namespaces go. Does no I/O and reads no clock.
#pragma once
#include "storage/snapshot/parts_snapshot.h"

namespace stoa {
/// A namespace's parts of one day, or of one month if that is how the table is partitioned. They go together.
struct DayUsage {
  Int32 first_day = 0;
  Int32 last_day = 0;
  PartTotals totals;
  std::vector<PartPtr> parts;
};

struct NamespaceUsage {
  Value name;                  ///< NULL in a table without namespaces.
  std::vector<DayUsage> days;  ///< The oldest first.
  Int32 today = 0;
  bool is_protected = false;

  // The decision: the first `expired` days go for their age, and those from there up to `kept_from` for space.
  size_t expired = 0;
  size_t kept_from = 0;
  /// Its max-min fair share of the tightest budget that it falls under.
  std::optional<UInt64> share_bytes;
};

/// Gives up the days that end before `oldest_kept_day`. Call it before any budget is applied.
void expireBefore(NamespaceUsage& usage, Int32 oldest_kept_day);

/// Gives up old days until what is kept fits the budget, always those of the namespace that then holds the most.
/// Protected namespaces, and days that have not ended, are never given up: returns by how much they alone are too big.
UInt64 fitBudget(std::span<NamespaceUsage* const> namespaces, UInt64 budget_bytes);
}  // namespace stoa
