// Runs merges and TTL in the background, and keeps everything that rewrites a table's parts out of each other's way.
#pragma once
#include <set>
#include <thread>
#include "common/scheduler/task_group.h"
#include "engine/catalog/merge_tree_table.h"

namespace stoa {
class Catalog;

/// It looks only at the partitions that inserts have touched, and sleeps while there are none. Its one thread has a
/// lower priority than the workers, so that queries come first. Thread-safe.
class MergeScheduler {
 public:
  using Clock = std::chrono::steady_clock;

  /// A rewrite that is under way, for system.merges.
  struct Activity {
    std::string database;
    std::string table;
    bool is_mutation = false;
    bool in_background = false;
    PartTotals sources;
    Clock::time_point started = Clock::now();
    std::shared_ptr<MemoryBudget> memory = MemoryBudget::current();
  };

  /// The sole right to rewrite a table's parts, for a scope. Inserts and drops of parts go on meanwhile.
  class Claim {
   public:
    /// Cancels a background merge of the table, and waits for other statements until this query is cancelled.
    Claim(MergeScheduler& scheduler, const Table& table, bool is_mutation);
    ~Claim();
    Claim(const Claim&) = delete;
    Claim& operator=(const Claim&) = delete;

   private:
    MergeScheduler& scheduler_;
    UInt64 table_id_;
  };

  MergeScheduler(Catalog& catalog, BufferPool& pool, std::shared_ptr<MemoryBudget> memory,
                 std::function<void(const std::string&)> warn);
  /// Abandons the merge that is under way.
  ~MergeScheduler();

  /// Commits all of an insert's parts at once, and has their partitions looked at. Where merges are far behind, it
  /// first waits for up to a second, and at a table's parts_to_throw_insert it throws TOO_MANY_PARTS. `token` is for
  /// the first table.
  void insert(std::vector<NewParts> written, std::string_view token) STOA_EXCLUDES(mutex_);
  /// Has all of the table looked at, after a change that was no insert.
  void review(const Table& table) STOA_EXCLUDES(mutex_);

  /// Of one table, or if that is null of all, present and future. Once stopped, no background merge commits.
  void setStopped(const Table* table, bool stopped) STOA_EXCLUDES(mutex_);
  bool isStopped(const Table& table) const STOA_EXCLUDES(mutex_);
  std::vector<Activity> activities() const STOA_EXCLUDES(mutex_);

 private:
  /// What is to be done for one table.
  struct Work {
    std::set<Value::List> partitions;
    Value::List last_merged;
    bool all_partitions = false;
    bool expire = false;
  };
  struct TableState {
    Work pending;
    Clock::time_point not_before;  ///< Keeps passes apart, and far apart after a failure.
    std::optional<Clock::time_point> next_expiry;
    std::optional<bool> stopped;
    size_t waiting_claims = 0;
    std::optional<Activity> activity;
    std::shared_ptr<TaskGroup> background_group;
  };
  struct Job {
    UInt64 table_id;
    Work work;
    std::shared_ptr<TaskGroup> group;
  };

  void run() STOA_EXCLUDES(mutex_);
  /// Nothing once the scheduler is ending.
  std::optional<Job> waitForJob() STOA_EXCLUDES(mutex_);
  std::optional<Clock::time_point> dueTime(const TableState& state) const STOA_REQUIRES(mutex_);
  /// Leaves in `job.work` what is still to be done. False if the table is gone.
  bool attempt(Job& job) STOA_EXCLUDES(mutex_);
  void mergeOnce(const MergeTreePtr& table, Work& work) STOA_EXCLUDES(mutex_);
  /// Adds those of `parts` that fail their check to `damaged_parts_`. False if there are none.
  bool findDamage(const Table& table, std::span<const PartPtr> parts);
  void announce(const Table& table, bool is_mutation, const PartTotals& sources) STOA_EXCLUDES(mutex_);
  void endJob(Job job, bool table_exists, Clock::duration pause) STOA_EXCLUDES(mutex_);

  Catalog& catalog_;
  BufferPool& pool_;
  const std::shared_ptr<MemoryBudget> memory_;
  const std::function<void(const std::string&)> warn_;
  std::set<UInt64> damaged_parts_;  ///< Their ids. Only the thread uses it.
  mutable Mutex mutex_;
  Condition work_arrived_;
  Condition table_freed_;
  std::map<UInt64, TableState> tables_ STOA_GUARDED_BY(mutex_);
  bool all_stopped_ STOA_GUARDED_BY(mutex_) = false;
  bool ending_ STOA_GUARDED_BY(mutex_) = false;
  std::thread thread_;
};
}  // namespace stoa
