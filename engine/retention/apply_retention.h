// Carries retention out: when asked, and in the background.
#pragma once
#include <thread>
#include "engine/retention/retention_log.h"
#include "engine/retention/retention_plan.h"
#include "storage/store/background_queue.h"

namespace stoa {
/// The days that the plan gives up, each namespace's oldest first. They point into the plan.
std::vector<DroppedDay> droppedDays(const RetentionPlan& plan);

// These wait for the disk, and start over if a merge or an ALTER gets in between.
void applyRetention(Catalog& catalog, std::string_view database, std::string_view table, const Warn& warn);
/// One commit.
void dropNamespace(Catalog& catalog, std::string_view database, std::string_view table, const Value& literal);

/// Applies the rules and budgets of all tables at intervals, on a thread of its own.
class RetentionScheduler {
 public:
  /// An interval of 0 means never.
  RetentionScheduler(Catalog& catalog, std::chrono::milliseconds interval, Warn warn);
  ~RetentionScheduler();

 private:
  bool waitForNextRound() STOA_EXCLUDES(mutex_);
  void runRound();

  Catalog& catalog_;
  const std::chrono::milliseconds interval_;
  const Warn warn_;
  Mutex mutex_;
  Condition wake_;
  bool stopping_ STOA_GUARDED_BY(mutex_) = false;
  std::thread thread_;
};
}  // namespace stoa
