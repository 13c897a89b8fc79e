// async_insert: small inserts into one table that arrive together are written as one run, and share one commit.
#include "engine/insert/insert_batches.h"
#include <algorithm>
#include "engine/catalog/merge_tree_table.h"
#include "engine/insert/run_writer.h"
#include "engine/merges/merge_scheduler.h"
#include "engine/query/deadline_timer.h"

namespace stoa {
using Clock = DeadlineTimer::Clock;

namespace {
using Runs = std::vector<TableRun>;

std::vector<NewParts> writeRuns(Runs runs) {
  std::vector<NewParts> written;
  for (auto& [table, run] : runs) written.push_back({table, RunWriter(table, 0).write(std::move(run))});
  return written;
}
}  // namespace

class InsertBatch {
 public:
  struct Place {
    UInt64 number;
    Clock::time_point due;
  };

  explicit InsertBatch(Clock::time_point due) : due_(due) {}

  /// Nothing if the batch is full or is being written.
  std::optional<Place> add(const Runs& rows, size_t max_bytes) STOA_EXCLUDES(mutex_) {
    LockGuard lock(mutex_);
    if (closed_) return std::nullopt;
    runs_.emplace(added_, rows);
    for (const TableRun& one : rows) bytes_ += one.run.bytes;
    closed_ = bytes_ >= max_bytes;
    return Place{added_++, due_};
  }

  /// If it is not, `wake` is called when a member starts to write it.
  bool isClosed(const Waker& wake) STOA_EXCLUDES(mutex_) {
    LockGuard lock(mutex_);
    if (!closed_) waiting_.push_back(wake);
    return closed_;
  }

  void withdraw(UInt64 number) STOA_EXCLUDES(mutex_) {
    LockGuard lock(mutex_);
    runs_.erase(number);
  }

  /// If the rows cannot be written together, each member writes its own, so that only the one at fault fails.
  void commit(const Runs& own_rows, MergeScheduler& merges) STOA_EXCLUDES(commit_mutex_, mutex_) {
    if (!commitTogether(merges)) merges.insert(writeRuns(own_rows), "");
  }

 private:
  /// One run for each table.
  Runs close() STOA_EXCLUDES(mutex_) {
    Runs all;
    std::vector<Waker> waiting;
    {
      LockGuard lock(mutex_);
      closed_ = true;
      waiting.swap(waiting_);
      for (auto& [number, runs] : runs_) {
        for (TableRun& one : runs) {
          const auto joined = std::ranges::find(all, one.table, &TableRun::table);
          joined == all.end() ? all.push_back(std::move(one)) : joined->run.append(std::move(one.run));
        }
      }
    }
    for (const Waker& wake : waiting) wake();
    return all;
  }

  bool commitTogether(MergeScheduler& merges) STOA_EXCLUDES(commit_mutex_, mutex_) {
    LockGuard lock(commit_mutex_);
    if (!std::exchange(attempted_, true)) {
      try {
        std::vector<NewParts> parts = writeRuns(close());
        written_ = true;
        merges.insert(std::move(parts), "");
      } catch (...) {
        failure_ = Error::from(std::current_exception());
      }
    }
    if (written_ && failure_) throw Error(*failure_);
    return written_;
  }

  const Clock::time_point due_;

  Mutex mutex_;
  std::map<UInt64, Runs> runs_ STOA_GUARDED_BY(mutex_);
  std::vector<Waker> waiting_ STOA_GUARDED_BY(mutex_);
  UInt64 added_ STOA_GUARDED_BY(mutex_) = 0;
  size_t bytes_ STOA_GUARDED_BY(mutex_) = 0;
  bool closed_ STOA_GUARDED_BY(mutex_) = false;

  /// Held while the disk is waited for, so only I/O threads take it.
  Mutex commit_mutex_;
  bool attempted_ STOA_GUARDED_BY(commit_mutex_) = false;
  bool written_ STOA_GUARDED_BY(commit_mutex_) = false;
  std::optional<Error> failure_ STOA_GUARDED_BY(commit_mutex_);
};

namespace {
class Member final : public BatchMember {
 public:
  Member(std::shared_ptr<InsertBatch> batch, InsertBatch::Place place, Runs rows, DeadlineTimer& timer)
      : batch_(std::move(batch)), place_(place), rows_(std::move(rows)), timer_(timer) {}

  ~Member() override {
    clearAlarm();
    batch_->withdraw(place_.number);
  }
  Member(const Member&) = delete;
  Member& operator=(const Member&) = delete;

  bool isDue(const Waker& wake) override {
    if (Clock::now() >= place_.due || batch_->isClosed(wake)) return true;
    clearAlarm();
    alarm_ = timer_.set(place_.due, wake);
    return false;
  }

  void commit(MergeScheduler& merges) override { batch_->commit(rows_, merges); }

 private:
  void clearAlarm() {
    if (alarm_) timer_.clear(*alarm_);
  }

  const std::shared_ptr<InsertBatch> batch_;
  const InsertBatch::Place place_;
  const Runs rows_;
  DeadlineTimer& timer_;
  std::optional<DeadlineTimer::Alarm> alarm_;
};
}  // namespace

std::unique_ptr<BatchMember> InsertBatches::join(Runs rows, const std::string& user, BatchLimits limits,
                                                 DeadlineTimer& timer) {
  const std::pair key(rows[0].table.get(), user);
  LockGuard lock(mutex_);
  std::shared_ptr<InsertBatch> batch = open_[key].lock();
  std::optional<InsertBatch::Place> place = batch ? batch->add(rows, limits.max_bytes) : std::nullopt;
  while (!place) {
    std::erase_if(open_, [](const auto& entry) { return entry.second.expired(); });
    open_[key] = batch = std::make_shared<InsertBatch>(Clock::now() + limits.wait);
    place = batch->add(rows, limits.max_bytes);
  }
  return std::make_unique<Member>(std::move(batch), *place, std::move(rows), timer);
}
}  // namespace stoa
