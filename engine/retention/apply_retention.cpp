// Commits what a plan gives up.
#include "engine/retention/apply_retention.h"
#include "common/scheduler/task_group.h"
#include "engine/catalog/catalog.h"

namespace stoa {
namespace {
/// Keeps each commit small enough for the space that the log reserves against a full disk.
constexpr size_t kDaysPerCommit = 512;

/// False if the plan went out of date on the way.
bool carryOut(Catalog& catalog, const RetentionPlan& plan, const Warn& warn) {
  const std::vector<DroppedDay> days = droppedDays(plan);
  for (size_t begin = 0; begin < days.size(); begin += kDaysPerCommit) {
    checkCancelled();
    if (!dropAndLog(catalog, *plan.table,
                    std::span(days).subspan(begin, std::min(kDaysPerCommit, days.size() - begin)))) {
      return false;
    }
  }
  if (plan.excess_bytes > 0) warn(describeExcess(plan));
  return true;
}

void reportFailure(const Warn& warn, const std::function<void()>& work) {
  try {
    work();
  } catch (...) {
    warn("Retention failed, and will be tried again: " + Error::from(std::current_exception()).displayText());
  }
}
}  // namespace

std::vector<DroppedDay> droppedDays(const RetentionPlan& plan) {
  std::vector<DroppedDay> days;
  for (const NamespaceUsage& usage : plan.namespaces) {
    for (size_t day = 0; day < usage.kept_from; ++day) {
      days.push_back({&usage, &usage.days[day], day < usage.expired ? kExpired : kOverBudget});
    }
  }
  return days;
}

void applyRetention(Catalog& catalog, std::string_view database, std::string_view table, const Warn& warn) {
  while (!carryOut(catalog, planRetention(catalog, database, table), warn)) checkCancelled();
}

void dropNamespace(Catalog& catalog, std::string_view database, std::string_view table, const Value& literal) {
  while (true) {
    const auto found = MergeTreeTable::from(catalog.table(database, table));
    const RetentionKey key(found->definition(), found->layout());
    const NamespaceUsage usage = usageOf(found->parts(), key, key.namespaceNamed(literal));
    std::vector<DroppedDay> days;
    for (const DayUsage& day : usage.days) days.push_back({&usage, &day, kNamespaceDropped});
    if (dropAndLog(catalog, *found, days)) return;
    checkCancelled();
  }
}

RetentionScheduler::RetentionScheduler(Catalog& catalog, std::chrono::milliseconds interval, Warn warn)
    : catalog_(catalog), interval_(interval), warn_(std::move(warn)) {
  if (interval.count() == 0) return;
  thread_ = std::thread([this] {
    pthread_setname_np(pthread_self(), "stoa-retention");
    while (waitForNextRound()) reportFailure(warn_, [this] { runRound(); });
  });
}

RetentionScheduler::~RetentionScheduler() {
  {
    const LockGuard lock(mutex_);
    stopping_ = true;
  }
  wake_.notifyAll();
  if (thread_.joinable()) thread_.join();
}

bool RetentionScheduler::waitForNextRound() {
  const auto due = std::chrono::steady_clock::now() + interval_;
  const LockGuard lock(mutex_);
  while (!stopping_ && std::chrono::steady_clock::now() < due) wake_.waitUntil(mutex_, due);
  return !stopping_;
}

void RetentionScheduler::runRound() {
  for (const RetentionPlan& plan : planRetention(catalog_, isManaged)) {
    reportFailure(warn_, [&] {
      if (!carryOut(catalog_, plan, warn_)) applyRetention(catalog_, plan.table->database(), plan.table->name(), warn_);
    });
  }
}
}  // namespace stoa
