#include "metrics/gauges.h"

namespace stoa {
namespace {
#define STOA_ROW(name, help) MetricDescription{#name, help},
constexpr std::array kRows{STOA_GAUGES(STOA_ROW)};
#undef STOA_ROW

/// A cache line each, so that threads which move different gauges do not slow each other.
struct alignas(64) Cell {
  std::atomic<int64_t> value = 0;
};
constinit std::array<Cell, kRows.size()> cells;

std::atomic<int64_t>& cell(Gauge gauge) { return cells[static_cast<size_t>(gauge)].value; }
}  // namespace

std::span<const MetricDescription> describeGauges() { return kRows; }

void addToGauge(Gauge gauge, int64_t amount) { cell(gauge).fetch_add(amount, std::memory_order_relaxed); }

void setGauge(Gauge gauge, int64_t value) { cell(gauge).store(value, std::memory_order_relaxed); }

int64_t gaugeValue(Gauge gauge) { return cell(gauge).load(std::memory_order_relaxed); }
}  // namespace stoa
