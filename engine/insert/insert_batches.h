// async_insert: small inserts into one table that arrive together are written as one run, and share one commit.
#pragma once
#include <chrono>
#include <functional>
#include <map>
#include <memory>
#include <string>
#include <vector>
#include "metrics/mutex.h"

namespace stoa {
class DeadlineTimer;
class InsertBatch;
class MergeScheduler;
class MergeTreeTable;
struct TableRun;

struct BatchLimits {
  std::chrono::milliseconds wait;
  size_t max_bytes;
};

/// An insert's place in a batch. Destroying it takes the rows out again, unless the batch is being written.
class BatchMember {
 public:
  virtual ~BatchMember() = default;
  /// Whether it is time to commit. If not, `wake` is called when it is.
  virtual bool isDue(const std::function<void()>& wake) = 0;
  /// Returns once the rows are durable. The first member to call it writes those of all. Waits for the disk.
  virtual void commit(MergeScheduler& merges) = 0;
};

/// The open batch of each table and user: users share no batch, and so neither a wait, an error nor a count.
/// Batches have no thread of their own: their members do the work. Thread-safe.
class InsertBatches {
 public:
  /// The first member's limit says how long a batch waits. `timer` must outlive the member.
  std::unique_ptr<BatchMember> join(std::vector<TableRun> rows, const std::string& user, BatchLimits limits,
                                    DeadlineTimer& timer) STOA_EXCLUDES(mutex_);

 private:
  Mutex mutex_;
  /// By the inserts' own table. An ALTER makes a new object, so the rows that are joined have the same columns.
  std::map<std::pair<const MergeTreeTable*, std::string>, std::weak_ptr<InsertBatch>> open_ STOA_GUARDED_BY(mutex_);
};
}  // namespace stoa
