// Carries retention out: when asked, and in the background.
#pragma once
#include <thread>
#include "engine/retention/retention_log.h"
#include "engine/retention/retention_plan.h"
#include "metrics/mutex.h"

namespace stoa {
/// The days that the plan gives up, each namespace's oldest first. They point into the plan.
std::vector<DroppedDay> droppedDays(const RetentionPlan& plan);

// These wait for the disk, and start over if a merge or an ALTER gets in between.
void applyRetention(const ContextSharedPart& server, std::string_view database, std::string_view table);
/// One commit. Throws ACCESS_DENIED if the user is confined to other namespaces.
void dropNamespace(const ContextSharedPart& server, std::string_view database, std::string_view table,
                   const Value& literal, const User& user);

/// Applies the rules and budgets of all tables at intervals, on a thread of its own.
class RetentionScheduler {
 public:
  /// An interval of 0 means never.
  RetentionScheduler(const ContextSharedPart& server, std::chrono::milliseconds interval);
  ~RetentionScheduler();

 private:
  bool waitForNextRound() STOA_EXCLUDES(mutex_);
  void runRound();

  const ContextSharedPart& server_;
  const std::chrono::milliseconds interval_;

  Mutex mutex_;
  Condition wake_;
  bool stopping_ STOA_GUARDED_BY(mutex_) = false;
  std::thread thread_;
};
}  // namespace stoa
