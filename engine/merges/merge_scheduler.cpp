// The thread takes one table's pending work at a time, does a bounded share of it, and puts the rest back.
#include "engine/merges/merge_scheduler.h"

#include <pthread.h>
#include <sys/resource.h>
#include <unistd.h>
#include "engine/catalog/catalog.h"
#include "engine/catalog/table_engines.h"
#include "engine/catalog/table_ttl.h"
#include "engine/merges/insert_throttle.h"
#include "engine/merges/table_rewrites.h"
#include "storage/part/part_check.h"
#include "storage/store/store.h"

namespace stoa {
namespace {
using namespace std::chrono_literals;

/// Lets parts gather, so that one merge and one commit take many.
constexpr auto kPauseBetweenPasses = 100ms;
constexpr auto kPauseAfterFailure = 10s;
constexpr auto kCancellationPoll = 20ms;
constexpr UInt64 kMaxExpiryPauseSeconds = UInt64{1} << 31;
constexpr int kExtraNiceness = 5;
/// Only a partition's newest parts are weighed. The older ones come into view as these merge.
constexpr size_t kMaxPartsWeighed = 512;
/// A commit takes the merges of several partitions until they are about this large.
constexpr PartTotals kFullCommit{.parts = 1024, .rows = UInt64{1} << 18, .bytes = UInt64{8} << 20};

UInt64 idOf(const Table& table) { return table.stored()->folder->id(); }
bool hasParts(const Table& table) { return !table.isDamaged() && engineOf(table.definition()).hasParts(); }
bool hasTtl(const Table& table) { return table.definition().extras.contains(kTtlExtra); }
Error superseded() { return {ErrorCode::ABORTED, "The merge was cancelled"}; }

bool isDamage(const Error& error) {
  return error.code() == ErrorCode::CORRUPTED_DATA || error.code() == ErrorCode::CHECKSUM_DOESNT_MATCH ||
         error.code() == ErrorCode::CANNOT_READ_ALL_DATA || error.code() == ErrorCode::FILE_DOESNT_EXIST;
}

/// The partition's newest parts, back to a damaged one.
std::vector<PartPtr> partsToWeigh(const PartsSnapshot& snapshot, const Value::List& partition,
                                  const std::set<UInt64>& damaged) {
  const PartRange range = rangeOfPartition(snapshot, partition);
  std::vector<PartPtr> parts = partsIn(snapshot, {range.end - std::min(range.size(), kMaxPartsWeighed), range.end});
  const auto is_damaged = [&](const PartPtr& part) { return damaged.contains(part->id); };
  parts.erase(parts.begin(), std::find_if(parts.rbegin(), parts.rend(), is_damaged).base());
  return parts;
}

/// Those with more than one part.
void addCrowdedPartitions(const PartsSnapshot& parts, std::set<Value::List>& partitions) {
  const PartEntry* previous = nullptr;
  parts.forEach([&](const PartPtr& part) {
    if (previous && previous->partition == part->partition) partitions.insert(part->partition);
    previous = part.get();
  });
}
}  // namespace

MergeScheduler::Claim::Claim(MergeScheduler& scheduler, const Table& table, bool is_mutation)
    : scheduler_(scheduler), table_id_(idOf(table)) {
  Activity activity{table.database(), table.name(), is_mutation, false, table.parts().totals()};
  const TaskGroup* query = TaskGroup::current();
  LockGuard lock(scheduler.mutex_);
  TableState& state = scheduler.tables_[table_id_];
  ++state.waiting_claims;
  if (state.background_group) state.background_group->cancel(superseded());
  while ((state.activity || state.background_group) && !(query && query->isCancelled())) {
    scheduler.table_freed_.waitUntil(scheduler.mutex_, Clock::now() + kCancellationPoll);
  }
  --state.waiting_claims;
  scheduler.work_arrived_.notifyOne();
  checkCancelled();
  state.activity = std::move(activity);
}

MergeScheduler::Claim::~Claim() {
  LockGuard lock(scheduler_.mutex_);
  scheduler_.tables_[table_id_].activity.reset();
  scheduler_.table_freed_.notifyAll();
  scheduler_.work_arrived_.notifyOne();
}

MergeScheduler::MergeScheduler(Catalog& catalog, BufferPool& pool, std::shared_ptr<MemoryBudget> memory,
                               std::function<void(const std::string&)> warn)
    : catalog_(catalog), pool_(pool), memory_(std::move(memory)), warn_(std::move(warn)) {
  for (const TablePtr& table : catalog_.tables()) review(*table);
  thread_ = std::thread([this] { run(); });
}

MergeScheduler::~MergeScheduler() {
  {
    LockGuard lock(mutex_);
    ending_ = true;
    for (const auto& [id, state] : tables_) {
      if (state.background_group) state.background_group->cancel(superseded());
    }
    work_arrived_.notifyOne();
  }
  thread_.join();
}

void MergeScheduler::insert(std::vector<NewParts> written, std::string_view token) {
  Commit commit;
  std::vector<std::pair<MergeTreePtr, std::set<Value::List>>> touched;
  for (NewParts& added : written) {
    if (!added.parts.empty()) {
      throttleInsert(*added.table, added.parts);
      std::set<Value::List>& partitions = touched.emplace_back(added.table, std::set<Value::List>()).second;
      for (const PartEntry& part : added.parts) partitions.insert(part.partition);
    }
    addToCommit(std::move(added), commit, std::exchange(token, ""));
  }
  if (touched.empty()) return;
  touched[0].first->store().commit(std::move(commit));

  LockGuard lock(mutex_);
  for (auto& [table, partitions] : touched) {
    TableState& state = tables_[idOf(*table)];
    if (state.pending.partitions.empty()) work_arrived_.notifyOne();
    state.pending.partitions.merge(partitions);
    if (!state.next_expiry && hasTtl(*table)) state.pending.expire = true;
  }
}

void MergeScheduler::review(const Table& table) {
  if (!hasParts(table)) return;
  LockGuard lock(mutex_);
  Work& pending = tables_[idOf(table)].pending;
  pending.all_partitions = true;
  pending.expire = hasTtl(table);
  work_arrived_.notifyOne();
}

void MergeScheduler::setStopped(const Table* table, bool stopped) {
  LockGuard lock(mutex_);
  if (table) {
    tables_[idOf(*table)].stopped = stopped;
  } else {
    all_stopped_ = stopped;
    for (auto& [id, state] : tables_) state.stopped.reset();
  }
  work_arrived_.notifyOne();
  for (auto entry = tables_.begin(); entry != tables_.end();) {
    const TableState& state = entry->second;
    if (!state.background_group || !state.stopped.value_or(all_stopped_)) {
      ++entry;
      continue;
    }
    state.background_group->cancel(superseded());
    table_freed_.wait(mutex_);
    entry = tables_.begin();
  }
}

bool MergeScheduler::isStopped(const Table& table) const {
  LockGuard lock(mutex_);
  const auto found = tables_.find(idOf(table));
  return found == tables_.end() ? all_stopped_ : found->second.stopped.value_or(all_stopped_);
}

std::vector<MergeScheduler::Activity> MergeScheduler::activities() const {
  LockGuard lock(mutex_);
  std::vector<Activity> all;
  for (const auto& [id, state] : tables_) {
    if (state.activity) all.push_back(*state.activity);
  }
  return all;
}

void MergeScheduler::run() {
  pthread_setname_np(pthread_self(), "stoa-merge");
  setpriority(PRIO_PROCESS, gettid(), getpriority(PRIO_PROCESS, gettid()) + kExtraNiceness);
  while (std::optional<Job> job = waitForJob()) {
    bool table_exists = true;
    Clock::duration pause = kPauseBetweenPasses;
    try {
      const TaskScope scope(*job->group);
      table_exists = attempt(*job);
      if (!job->work.partitions.empty()) pause = {};
    } catch (...) {
      const Error error = Error::from(std::current_exception());
      const bool lost_race = error.code() == ErrorCode::ABORTED || error.code() == ErrorCode::NO_SUCH_DATA_PART ||
                             error.code() == ErrorCode::TABLE_IS_DROPPED;
      if (!lost_race) warn_("A background merge failed, and will be tried again: " + error.message());
      if (!lost_race) pause = kPauseAfterFailure;
    }
    endJob(std::move(*job), table_exists, pause);
  }
}

std::optional<MergeScheduler::Clock::time_point> MergeScheduler::dueTime(const TableState& state) const {
  if (state.stopped.value_or(all_stopped_) || state.activity || state.waiting_claims > 0) return std::nullopt;
  const Work& work = state.pending;
  if (work.all_partitions || work.expire || !work.partitions.empty()) return state.not_before;
  return state.next_expiry;
}

std::optional<MergeScheduler::Job> MergeScheduler::waitForJob() {
  LockGuard lock(mutex_);
  while (!ending_) {
    std::optional<std::pair<Clock::time_point, UInt64>> first;
    for (const auto& [id, state] : tables_) {
      const std::optional<Clock::time_point> due = dueTime(state);
      if (due && (!first || *due < first->first)) first = {*due, id};
    }
    if (!first || first->first > Clock::now()) {
      first ? work_arrived_.waitUntil(mutex_, first->first) : work_arrived_.wait(mutex_);
      continue;
    }
    TableState& state = tables_[first->second];
    if (state.next_expiry && *state.next_expiry <= Clock::now()) state.pending.expire = true;
    state.background_group = std::make_shared<TaskGroup>(std::make_shared<MemoryBudget>("merge", 0, memory_));
    return Job{first->second, std::exchange(state.pending, {}), state.background_group};
  }
  return std::nullopt;
}

bool MergeScheduler::attempt(Job& job) {
  const std::vector<TablePtr> all = catalog_.tables();
  const auto found =
      std::find_if(all.begin(), all.end(), [&](const TablePtr& table) { return idOf(*table) == job.table_id; });
  if (found == all.end() || !hasParts(**found)) return false;
  const MergeTreePtr table = MergeTreeTable::from(*found);
  if (std::exchange(job.work.all_partitions, false)) addCrowdedPartitions(table->parts(), job.work.partitions);
  mergeOnce(table, job.work);
  if (!job.work.expire) return true;

  announce(*table, true, table->parts().totals());
  removeExpiredRows(table, pool_);
  job.work.expire = false;
  const std::chrono::seconds pause(std::min(table->settings().merge_with_ttl_timeout, kMaxExpiryPauseSeconds));
  LockGuard lock(mutex_);
  tables_[job.table_id].next_expiry = hasTtl(*table) ? std::optional(Clock::now() + pause) : std::nullopt;
  return true;
}

/// A partition stays in `work` until it offers no merge.
void MergeScheduler::mergeOnce(const MergeTreePtr& table, Work& work) {
  const PartsSnapshot snapshot = table->parts();
  std::vector<PartPtr> sources;
  std::vector<PartRange> groups;
  PartTotals totals;
  // Partitions take turns: each pass starts after the one where the last pass stopped.
  auto partition = work.partitions.upper_bound(work.last_merged);
  for (size_t left = work.partitions.size(); left > 0; --left) {
    if (totals.parts >= kFullCommit.parts || totals.rows >= kFullCommit.rows || totals.bytes >= kFullCommit.bytes)
      break;
    if (partition == work.partitions.end()) partition = work.partitions.begin();
    const std::vector<PartPtr> parts = partsToWeigh(snapshot, *partition, damaged_parts_);
    const std::optional<PartRange> picked = pickMerge(parts, mergeLimits());
    if (!picked) {
      partition = work.partitions.erase(partition);
      continue;
    }
    groups.push_back({sources.size(), sources.size() + picked->size()});
    for (size_t position = picked->begin; position < picked->end; ++position) {
      sources.push_back(parts[position]);
      totals += {1, parts[position]->rows, parts[position]->bytes};
    }
    work.last_merged = *partition++;
  }
  if (groups.empty()) return;
  announce(*table, false, totals);
  try {
    mergeParts(table, pool_, sources, groups);
  } catch (const Error& error) {
    if (!isDamage(error) || !findDamage(*table, sources)) throw;
  }
}

bool MergeScheduler::findDamage(const Table& table, std::span<const PartPtr> parts) {
  const size_t known = damaged_parts_.size();
  for (const PartPtr& part : parts) {
    try {
      checkPart(part->file, part->rows, table.definition().next_column_id);
    } catch (const Error& error) {
      if (!isDamage(error)) throw;
      damaged_parts_.insert(part->id);
      warn_("Merges will pass over a damaged part: " + error.message());
    }
  }
  return damaged_parts_.size() > known;
}

void MergeScheduler::announce(const Table& table, bool is_mutation, const PartTotals& sources) {
  LockGuard lock(mutex_);
  tables_[idOf(table)].activity = Activity{table.database(), table.name(), is_mutation, true, sources};
}

void MergeScheduler::endJob(Job job, bool table_exists, Clock::duration pause) {
  LockGuard lock(mutex_);
  TableState& state = tables_[job.table_id];
  state.activity.reset();
  state.background_group = nullptr;
  state.not_before = Clock::now() + pause;
  table_freed_.notifyAll();
  if (table_exists) {
    state.pending.partitions.merge(job.work.partitions);
    state.pending.last_merged = std::move(job.work.last_merged);
    state.pending.all_partitions |= job.work.all_partitions;
    state.pending.expire |= job.work.expire;
  } else if (state.waiting_claims == 0) {
    tables_.erase(job.table_id);
  }
}
}  // namespace stoa
