// Server-wide counts of things that are going on now.
#pragma once
#include "metrics/profile_events.h"

// clang-format off
#define STOA_GAUGES(M) \
  M(Query, "Statements that are running.") \
  M(ConcurrentQueryScheduled, "Statements that wait for a slot under max_concurrent_queries.") \
  M(HTTPConnection, "Open HTTP connections.") \
  M(NamedSessions, "HTTP sessions that have not expired.") \
  M(ContextLockWait, "Threads that wait for a context's lock.") \
  M(PartsLockWait, "Threads that wait for a table's parts lock.") \
  M(GlobalThread, "Threads of the worker and I/O pools.") \
  M(GlobalThreadActive, "Threads of the worker and I/O pools that are running a task.") \
  M(MemoryTracking, "Bytes charged to the server's memory budget.") \
  M(BufferPoolBytes, "Bytes held by the buffer pool.") \
  M(OpenFileForRead, "Part files held open by the descriptor cache.") \
  M(PartsActive, "Parts that new queries can read.")
// clang-format on

namespace stoa {
enum class Gauge : uint8_t {
#define STOA_ENUMERATOR(name, help) name,
  STOA_GAUGES(STOA_ENUMERATOR)
#undef STOA_ENUMERATOR
};

/// Indexed by Gauge.
std::span<const MetricDescription> describeGauges();

void addToGauge(Gauge gauge, int64_t amount);
void setGauge(Gauge gauge, int64_t value);
int64_t gaugeValue(Gauge gauge);

/// Raises a gauge by one for as long as it lives.
class GaugeIncrement {
 public:
  explicit GaugeIncrement(Gauge gauge) : gauge_(gauge) { addToGauge(gauge_, 1); }
  ~GaugeIncrement() { addToGauge(gauge_, -1); }
  GaugeIncrement(const GaugeIncrement&) = delete;
  GaugeIncrement& operator=(const GaugeIncrement&) = delete;

 private:
  Gauge gauge_;
};
}  // namespace stoa
