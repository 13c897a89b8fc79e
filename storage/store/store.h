// The durable state of one data directory: its databases, its tables and their parts.
#pragma once
#include "storage/store/commit_log.h"
#include "storage/store/store_state.h"

namespace stoa {
/// Thread-safe. Readers never come here: they take snapshots from StoredTable::parts, which waits for no disk.
class Store {
 public:
  /// Takes the directory over and recovers it. Throws if it has another owner, or if its log is damaged.
  Store(FileSystem& files, StoreOptions options);
  /// A clean stop: checkpoints, which empties the log.
  ~Store();
  Store(const Store&) = delete;
  Store& operator=(const Store&) = delete;

  /// A copy.
  StoreState state() const STOA_EXCLUDES(log_mutex_);
  /// A table that can take part files at once, and that exists from the commit that names it. Does no I/O.
  std::shared_ptr<StoredTable> draftTable();

  /// Makes the commit durable, and then visible. If it throws, nothing has changed, and the store stays usable.
  /// Commits that only add parts, and that arrive together, share one sync.
  void commit(Commit commit) STOA_EXCLUDES(queue_mutex_, log_mutex_);

  /// Calls `look` while no commit is half visible.
  void betweenCommits(const std::function<void()>& look) const STOA_EXCLUDES(log_mutex_);

  /// Writes the manifests of the tables that have changed, and cuts the log. Commits go on meanwhile.
  void checkpoint() STOA_EXCLUDES(checkpoint_mutex_, log_mutex_);
  /// For a store without a background thread.
  void finishBackgroundWork() { directory_->background().drain(); }

 private:
  struct Waiter;
  /// Empty once the waiter's commit is done; otherwise a group that this thread must write.
  std::vector<Waiter*> waitForTurn(const Waiter& waiter) STOA_EXCLUDES(queue_mutex_);
  void endTurn(std::span<Waiter* const> group) STOA_EXCLUDES(queue_mutex_);
  void writeGroup(std::span<Waiter* const> group) noexcept STOA_EXCLUDES(log_mutex_);
  void scheduleCheckpoint() STOA_REQUIRES(log_mutex_);

  const std::shared_ptr<DataDirectory> directory_;
  const std::unique_ptr<File> ownership_;

  Mutex queue_mutex_;
  Condition turn_ended_;
  std::deque<Waiter*> queue_ STOA_GUARDED_BY(queue_mutex_);
  bool writing_ STOA_GUARDED_BY(queue_mutex_) = false;

  Mutex checkpoint_mutex_;
  mutable Mutex log_mutex_;
  CommitLog log_ STOA_GUARDED_BY(log_mutex_);
  StoreState state_ STOA_GUARDED_BY(log_mutex_);
  /// The part of CommitLog::commitBytes() that a checkpoint has tried in vain to cut. None while one is under way.
  std::optional<UInt64> uncut_log_bytes_ STOA_GUARDED_BY(log_mutex_) = 0;
};
}  // namespace stoa
