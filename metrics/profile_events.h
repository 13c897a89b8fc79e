// Counters of things that happen: each thread counts alone, and the counts roll up to its query and to the server.
#pragma once
#include <array>
#include <atomic>
#include <chrono>
#include <cstdint>
#include <span>
#include <string_view>

// clang-format off
#define STOA_PROFILE_EVENTS(M) \
  M(Query, "Statements that were parsed.") \
  M(SelectQuery, "SELECT statements.") \
  M(InsertQuery, "INSERT statements.") \
  M(FailedQuery, "Statements that ended with an error.") \
  M(QueryTimeMicroseconds, "Time from the arrival of statements to their end.") \
  M(QueryParseMicroseconds, "Time spent parsing statements.") \
  M(QueryPlanBuildMicroseconds, "Time spent turning syntax trees into pipelines.") \
  M(ConcurrentQueryWaitMicroseconds, "Time that statements waited for a slot under max_concurrent_queries.") \
  M(UserTimeMicroseconds, "CPU time in user space.") \
  M(SystemTimeMicroseconds, "CPU time in the kernel.") \
  M(SoftPageFaults, "Page faults that needed no disk.") \
  M(HardPageFaults, "Page faults that read from a disk.") \
  M(ContextLock, "Acquisitions of a context's lock, shared or exclusive.") \
  M(ContextLockWaitMicroseconds, "Time spent waiting for a context's lock.") \
  M(PartsLocks, "Acquisitions of a table's parts lock, shared or exclusive.") \
  M(PartsLockWaitMicroseconds, "Time spent waiting for a table's parts lock.") \
  M(GlobalThreadPoolJobs, "Tasks run by the worker and I/O pools.") \
  M(GlobalThreadPoolJobWaitTimeMicroseconds, "Time that tasks waited for a thread.") \
  M(GlobalThreadPoolLockWaitMicroseconds, "Time spent waiting for the lock of a pool's queue.") \
  M(SelectedParts, "Parts left to read after pruning.") \
  M(SelectedPartsTotal, "Parts of the tables read, before pruning.") \
  M(SelectedMarks, "Granules left to read after pruning.") \
  M(SelectedRows, "Rows read from tables and table functions: a query's read_rows.") \
  M(SelectedBytes, "Bytes read from tables and table functions: a query's read_bytes.") \
  M(QueryConditionCacheHits, "Look-ups in the query condition cache that found an entry.") \
  M(QueryConditionCacheMisses, "Look-ups in the query condition cache that found none.") \
  M(BufferPoolHits, "Pages and footers found in the buffer pool.") \
  M(BufferPoolMisses, "Pages and footers loaded into the buffer pool.") \
  M(BufferPoolEvictions, "Pages and footers dropped from the buffer pool to make room.") \
  M(ExternalProcessingFilesTotal, "Temporary files made by queries that were short of memory.") \
  M(ExternalProcessingCompressedBytesTotal, "Bytes written to those files.") \
  M(InsertedRows, "Rows written to tables: a query's written_rows.") \
  M(InsertedBytes, "Bytes written to tables, before encoding: a query's written_bytes.") \
  M(Merge, "Merges of parts, in the background or by OPTIMIZE.") \
  M(MergedRows, "Rows that merges read.") \
  M(MutatedRows, "Rows of the parts that DELETE, UPDATE, MODIFY COLUMN and TTL rewrote.") \
  M(DelayedInserts, "Inserts that were slowed down because a partition has many parts.") \
  M(DelayedInsertsMilliseconds, "How long they were held back.") \
  M(RejectedInserts, "Inserts that were refused because a partition has too many parts.") \
  M(MergeTreeDataWriterBlocks, "Parts written by inserts.") \
  M(FileOpen, "Files opened.") \
  M(FileSync, "Files and directories synced.") \
  M(FileSyncElapsedMicroseconds, "Time spent syncing files and directories.") \
  M(ReadBufferFromFileDescriptorRead, "Reads from files.") \
  M(ReadBufferFromFileDescriptorReadBytes, "Bytes read from files.") \
  M(ReadAheadBytes, "Bytes of parts that scans asked the disk for before they needed them.") \
  M(WriteBufferFromFileDescriptorWriteBytes, "Bytes written to files.") \
  M(NetworkReceiveBytes, "Bytes received over HTTP.") \
  M(NetworkSendBytes, "Bytes sent over HTTP.") \
  M(HTTPServerConnectionsCreated, "HTTP connections accepted.") \
  M(PasswordHashes, "Passwords that were checked the slow way, as they had not been seen before.") \
  M(AuthenticationFailures, "Requests refused for their user, password or address.") \
  M(MainConfigLoads, "Times that the configuration was loaded again.")
// clang-format on

namespace stoa {
enum class ProfileEvent : uint8_t {
#define STOA_ENUMERATOR(name, help) name,
  STOA_PROFILE_EVENTS(STOA_ENUMERATOR)
#undef STOA_ENUMERATOR
};

#define STOA_ONE(name, help) +1  // NOLINT(bugprone-macro-parentheses)
constexpr size_t kProfileEventCount = STOA_PROFILE_EVENTS(STOA_ONE);
#undef STOA_ONE

struct MetricDescription {
  std::string_view name;
  std::string_view help;
};
/// Indexed by ProfileEvent.
std::span<const MetricDescription> describeProfileEvents();

/// Indexed by ProfileEvent.
using EventValues = std::array<uint64_t, kProfileEventCount>;

/// Touches only this thread's memory: cheap enough for every block, not for every row.
void countEvent(ProfileEvent event, uint64_t amount = 1);
void countMicroseconds(ProfileEvent event, std::chrono::nanoseconds elapsed);

/// What all threads have counted since the process began.
EventValues serverEvents();

/// Counts the microseconds that a scope takes.
class EventTimer {
 public:
  explicit EventTimer(ProfileEvent event) : event_(event) {}
  ~EventTimer() { countMicroseconds(event_, std::chrono::steady_clock::now() - start_); }
  EventTimer(const EventTimer&) = delete;
  EventTimer& operator=(const EventTimer&) = delete;

 private:
  ProfileEvent event_;
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
};

/// One query's share of the events. Thread-safe.
class EventCounters {
 public:
  /// Adds what this thread has counted, its CPU time and page faults included, since the last take or skip by anyone.
  void takeFromThread();
  /// Leaves those counts to the server alone.
  static void skipThread();

  uint64_t operator[](ProfileEvent event) const {
    return values_[static_cast<size_t>(event)].load(std::memory_order_relaxed);
  }
  EventValues values() const;

 private:
  std::array<std::atomic<uint64_t>, kProfileEventCount> values_{};
};
}  // namespace stoa
