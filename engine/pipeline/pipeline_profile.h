// Measures the pieces of a query's pipelines while they run, for EXPLAIN ANALYZE.
#pragma once
#include <atomic>
#include <chrono>
#include <deque>
#include <thread>
#include "engine/pipeline/pipeline.h"

namespace stoa {
/// Must outlive the pipelines that it measures. Its figures are to be read once they have ended.
class PipelineProfile {
 public:
  using Clock = std::chrono::steady_clock;

  /// What the pieces of one operator add up to.
  struct Account {
    std::atomic<UInt64> rows = 0;
    std::atomic<Int64> busy_ns = 0;        ///< On all workers, without the operators that it calls.
    std::shared_ptr<MemoryBudget> memory;  ///< Is charged for what they allocate.
  };
  /// A stretch of one worker's time on one pipeline.
  struct Span {
    size_t worker;
    size_t pipeline;
    Clock::duration begin;  ///< Since the profile was made.
    Clock::duration end;
  };

  Account& openAccount();
  /// Has `account` pay for every source, transform and sink that no other pays for yet.
  void measure(std::span<Pipeline> pipelines, Account& account);
  /// Counts the rows that the last piece of a measured pipeline yields.
  static void countRows(Pipeline& pipeline, Account& account);
  /// Adds the pipelines to the timeline. Call it last.
  void trace(std::span<Pipeline> pipelines);

  Clock::duration elapsed() const { return Clock::now() - began_; }
  std::vector<Span> spans() const STOA_EXCLUDES(mutex_);
  /// The time in which two or more workers were busy.
  Clock::duration parallelTime() const;

 private:
  struct Meter;
  class MeteredSource;
  class MeteredTransform;
  class MeteredSink;
  static void attach(Pipeline& pipeline, const Meter& meter);
  void addSpan(size_t pipeline, Clock::time_point begin, Clock::time_point end) STOA_EXCLUDES(mutex_);

  const Clock::time_point began_ = Clock::now();
  std::deque<Account> accounts_;
  mutable Mutex mutex_;
  std::vector<std::pair<std::thread::id, std::vector<Span>>> workers_ STOA_GUARDED_BY(mutex_);
};
}  // namespace stoa
