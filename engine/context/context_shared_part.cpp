#include "engine/context/context_shared_part.h"
#include <algorithm>
#include "common/io/file_system.h"
#include "common/memory/process_memory.h"
#include "common/scheduler/worker_pool.h"
#include "common/simd/instruction_set.h"
#include "common/time/time_zone.h"
#include "engine/backup/backup_folder.h"
#include "engine/catalog/catalog.h"
#include "engine/context/configuration.h"
#include "engine/context/machine.h"
#include "engine/merges/merge_scheduler.h"
#include "engine/operators/spilling/spill_space.h"
#include "engine/profiler/metric_log.h"
#include "engine/profiler/trace_log.h"
#include "engine/query/query_services.h"
#include "engine/retention/apply_retention.h"
#include "engine/scan/condition_cache.h"
#include "metrics/gauges.h"
#include "storage/buffer_pool.h"

namespace stoa {
namespace {
constexpr size_t kMaxThreads = 1024;
constexpr size_t kMaxOpenPartFiles = 4096;

const TimeZone& zoneOf(const ServerSettings& settings) {
  return settings.timezone.empty() ? TimeZone::system() : TimeZone::byName(settings.timezone);
}

size_t memoryLimit(const ServerSettings& settings) {
  const auto share =
      static_cast<size_t>(static_cast<double>(availableMemoryBytes()) * settings.max_server_memory_usage_to_ram_ratio);
  return std::min(share ? share : SIZE_MAX,
                  settings.max_server_memory_usage ? settings.max_server_memory_usage : SIZE_MAX);
}

/// Above the limit lies what no budget is charged for: logs, the catalog, stacks, connections, the allocator's waste.
size_t residentCeiling(const ServerSettings& settings) {
  constexpr size_t kMinMarginBytes = size_t{128} << 20;
  const size_t machine = availableMemoryBytes();
  const size_t limit = memoryLimit(settings);
  if (limit > machine) return SIZE_MAX;  // The operator counts on swap.
  return std::min(limit + std::max(limit / 16, kMinMarginBytes), std::max(limit, machine - machine / 20));
}

size_t bufferPoolSize(const ServerSettings& settings) {
  if (settings.buffer_pool_size) return settings.buffer_pool_size;
  return std::min(memoryLimit(settings), availableMemoryBytes()) / 5 * 4;  // It gives way to queries.
}

size_t threadCount(size_t setting) { return std::min(setting ? setting : availableCores(), kMaxThreads); }

std::unique_ptr<WorkerPool> makePool(const std::string& name, size_t threads) {
  return std::make_unique<WorkerPool>(name, threadCount(threads));
}
}  // namespace

ContextSharedPart::ContextSharedPart(Configuration configuration, Hooks hooks)
    : hooks_(std::move(hooks)),
      time_zone_(zoneOf(configuration.server)),
      open_file_limit_(raiseOpenFileLimit()),
      memory_(std::make_shared<MemoryBudget>("max_server_memory_usage", memoryLimit(configuration.server))),
      head_memory_(std::make_shared<MemoryBudget>(
          "max_server_memory_usage, of which unfinished request heads get an eighth", 0, memory_)),
      table_memory_(std::make_shared<MemoryBudget>("max_server_memory_usage, of which Memory tables get three quarters",
                                                   0, memory_)),
      buffer_pool_(std::make_unique<BufferPool>(bufferPoolSize(configuration.server), memory_)),
      condition_cache_(std::make_unique<ConditionCache>()),
      catalog_(std::make_unique<Catalog>(CatalogOptions{configuration.server.path, &time_zone_,
                                                        std::min(open_file_limit_ / 4, kMaxOpenPartFiles), hooks_.warn,
                                                        buffer_pool_.get(), table_memory_})),
      spill_space_(std::make_unique<SpillSpace>(catalog_->temporaryDirectory(), memory_,
                                                threadCount(configuration.server.max_thread_pool_size))),
      merges_(std::make_unique<MergeScheduler>(*catalog_, *buffer_pool_, memory_, hooks_.warn)),
      retention_(std::make_unique<RetentionScheduler>(
          *this, std::chrono::milliseconds(std::min<UInt64>(configuration.server.retention_interval_ms, UINT32_MAX)))),
      queries_(std::make_unique<QueryServices>()),
      trace_log_(std::make_unique<TraceLog>()),
      metric_log_(std::make_unique<MetricLog>(posixFileSystem(), configuration.server.path + "/metric_log")),
      io_pool_(makePool("stoa-io", configuration.server.max_io_thread_pool_size)),
      workers_(makePool("stoa-worker", configuration.server.max_thread_pool_size)) {
  limitInstructionSet(configuration.server.max_instruction_set);
  removeUnfinishedBackups(backupRoot(configuration.server.backups_allowed_path, catalog_->dataDirectory()));
  reconfigure(std::move(configuration));
}

ContextSharedPart::~ContextSharedPart() = default;

std::shared_ptr<const Configuration> ContextSharedPart::configuration() const {
  const SharedLockGuard lock(mutex_);
  return configuration_;
}

void ContextSharedPart::reconfigure(Configuration configuration) {
  auto next = std::make_shared<const Configuration>(std::move(configuration));
  memory_->setLimit(memoryLimit(next->server));
  head_memory_->setLimit(memoryLimit(next->server) / 8);
  table_memory_->setLimit(memoryLimit(next->server) / 4 * 3);
  limitProcessMemory(residentCeiling(next->server), memory_);
  spill_space_->setLimit(next->server.max_temporary_data_on_disk_size);
  buffer_pool_->setCapacity(bufferPoolSize(next->server));
  condition_cache_->setCapacity(next->server.query_condition_cache_size);
  queries_->configure(next->server);
  trace_log_->setCapacity(next->server.trace_log_max_size_rows);
  const LockGuard lock(mutex_);
  configuration_.swap(next);
}

void ContextSharedPart::logMetrics() const {
  if (!configuration()->server.metric_log_enabled) return;
  refreshGauges();
  try {
    metric_log_->collect(static_cast<UInt32>(std::chrono::system_clock::to_time_t(std::chrono::system_clock::now())));
  } catch (const Error& error) {
    hooks_.warn("Cannot keep system.metric_log: " + error.message());
  }
}

void ContextSharedPart::refreshGauges() const {
  setGauge(Gauge::MemoryTracking, static_cast<int64_t>(memory_->usedBytes()));
  setGauge(Gauge::BufferPoolBytes, static_cast<int64_t>(buffer_pool_->usedBytes()));
}
}  // namespace stoa
