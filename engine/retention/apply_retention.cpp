// Commits what a plan gives up.
#include "engine/retention/apply_retention.h"
#include "common/scheduler/task_group.h"
#include "engine/access/namespaces.h"
#include "engine/catalog/catalog.h"
#include "engine/context/context_shared_part.h"

namespace stoa {
namespace {
/// Keeps each commit small enough for the space that the log reserves against a full disk.
constexpr size_t kDaysPerCommit = 512;

/// False if the plan went out of date on the way.
bool carryOut(const ContextSharedPart& server, const RetentionPlan& plan) {
  const std::vector<DroppedDay> days = droppedDays(plan);
  for (size_t begin = 0; begin < days.size(); begin += kDaysPerCommit) {
    checkCancelled();
    if (!dropAndLog(server, *plan.table,
                    std::span(days).subspan(begin, std::min(kDaysPerCommit, days.size() - begin)))) {
      return false;
    }
  }
  if (plan.excess_bytes > 0) server.hooks().warn(describeExcess(plan));
  return true;
}

void reportFailure(const ContextSharedPart& server, const std::function<void()>& work) {
  try {
    work();
  } catch (...) {
    server.hooks().warn("Retention failed, and will be tried again: " +
                        Error::from(std::current_exception()).displayText());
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

void applyRetention(const ContextSharedPart& server, std::string_view database, std::string_view table) {
  while (!carryOut(server, planRetention(server.catalog(), database, table))) checkCancelled();
}

void dropNamespace(const ContextSharedPart& server, std::string_view database, std::string_view table,
                   const Value& literal, const User& user) {
  while (true) {
    const auto found = MergeTreeTable::from(server.catalog().table(database, table));
    requireOwnNamespace(user, *found, literal);
    if (const std::optional<size_t> column = namespaceColumn(*found); column && !RetentionKey::ifItFits(*found)) {
      const DataType type = DataType::of(found->definition().columns[*column].type.physical());
      const Value name = requireNamespace(type, literal, found->fullName());
      return found->dropParts([&](const PartsSnapshot& parts) { return partsOfNamespace(parts, name); });
    }
    const RetentionKey key(found->definition(), found->layout());
    const NamespaceUsage usage = usageOf(found->parts(), key, key.namespaceNamed(literal));
    std::vector<DroppedDay> days;
    for (const DayUsage& day : usage.days) days.push_back({&usage, &day, kNamespaceDropped});
    if (dropAndLog(server, *found, days)) return;
    checkCancelled();
  }
}

RetentionScheduler::RetentionScheduler(const ContextSharedPart& server, std::chrono::milliseconds interval)
    : server_(server), interval_(interval) {
  if (interval.count() == 0) return;
  thread_ = std::thread([this] {
    pthread_setname_np(pthread_self(), "stoa-retention");
    while (waitForNextRound()) reportFailure(server_, [this] { runRound(); });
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
  for (const RetentionPlan& plan : planRetention(server_.catalog(), isManaged)) {
    reportFailure(server_, [&] {
      if (!carryOut(server_, plan)) applyRetention(server_, plan.table->database(), plan.table->name());
    });
  }
}
}  // namespace stoa
