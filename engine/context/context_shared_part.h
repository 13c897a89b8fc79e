// What all the queries of a server share.
#pragma once
#include <functional>
#include <memory>
#include <string>
#include "metrics/shared_mutex.h"

namespace stoa {
class BufferPool;
class Catalog;
class ConditionCache;
class MemoryBudget;
class MetricLog;
class MergeScheduler;
class QueryServices;
class RetentionScheduler;
class SpillSpace;
class TimeZone;
class TraceLog;
class WorkerPool;
struct Configuration;

/// Thread-safe. Only the configuration can be replaced, so it alone is behind the mutex.
class ContextSharedPart {
 public:
  /// What the program around the engine does for it. Called from any thread.
  struct Hooks {
    std::function<void(const std::string&)> warn = [](const std::string&) {};
    /// Reads the configuration again and calls reconfigure(), or throws. May be empty.
    std::function<void()> reload_configuration;
  };

  /// Opens the data directory, or throws.
  ContextSharedPart(Configuration configuration, Hooks hooks);
  /// A clean stop. Every query must have ended.
  ~ContextSharedPart();

  std::shared_ptr<const Configuration> configuration() const STOA_EXCLUDES(mutex_);
  /// Running queries keep their settings; limits apply at once. Not to be called by two threads at a time.
  void reconfigure(Configuration configuration) STOA_EXCLUDES(mutex_);

  const Hooks& hooks() const { return hooks_; }
  const TimeZone& timeZone() const { return time_zone_; }
  /// The descriptors that are left for connections, once storage has its share.
  size_t spareDescriptors() const { return open_file_limit_ / 2; }
  const std::shared_ptr<MemoryBudget>& memory() const { return memory_; }
  /// A share of that for requests whose heads are still arriving, and who may be anyone's.
  const std::shared_ptr<MemoryBudget>& headMemory() const { return head_memory_; }
  BufferPool& bufferPool() const { return *buffer_pool_; }
  ConditionCache& conditionCache() const { return *condition_cache_; }
  Catalog& catalog() const { return *catalog_; }
  SpillSpace& spillSpace() const { return *spill_space_; }
  MergeScheduler& merges() const { return *merges_; }
  QueryServices& queries() const { return *queries_; }
  TraceLog& traceLog() const { return *trace_log_; }
  MetricLog& metricLog() const { return *metric_log_; }
  WorkerPool& workers() const { return *workers_; }
  WorkerPool& ioPool() const { return *io_pool_; }
  /// Brings the gauges up to date that are read off the parts above. Call it before reporting gauges.
  void refreshGauges() const;
  /// Adds a row to the metric log, unless that is switched off. Failures are only warned of.
  void logMetrics() const STOA_EXCLUDES(mutex_);

 private:
  mutable SharedMutex mutex_{LockKind::Context};
  std::shared_ptr<const Configuration> configuration_ STOA_GUARDED_BY(mutex_);

  // Each of these may use those above it, until it is destroyed.
  const Hooks hooks_;
  const TimeZone& time_zone_;
  const size_t open_file_limit_;
  const std::shared_ptr<MemoryBudget> memory_;
  const std::shared_ptr<MemoryBudget> head_memory_;
  const std::shared_ptr<MemoryBudget> table_memory_;
  const std::unique_ptr<BufferPool> buffer_pool_;
  const std::unique_ptr<ConditionCache> condition_cache_;
  const std::unique_ptr<Catalog> catalog_;
  const std::unique_ptr<SpillSpace> spill_space_;
  const std::unique_ptr<MergeScheduler> merges_;
  const std::unique_ptr<RetentionScheduler> retention_;
  const std::unique_ptr<QueryServices> queries_;
  const std::unique_ptr<TraceLog> trace_log_;
  const std::unique_ptr<MetricLog> metric_log_;
  const std::unique_ptr<WorkerPool> io_pool_;
  const std::unique_ptr<WorkerPool> workers_;
};
}  // namespace stoa
