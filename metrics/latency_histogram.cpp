// Rounds durations into buckets, and walks them for a percentile.
#include "metrics/latency_histogram.h"
#include <bit>

namespace stoa {
constexpr int kKeptBits = 10;

void LatencyHistogram::add(std::chrono::nanoseconds latency) {
  const auto nanoseconds = static_cast<uint64_t>(latency.count());
  const auto dropped_bits = std::bit_width(nanoseconds >> kKeptBits);
  ++counts_by_nanoseconds_[nanoseconds >> dropped_bits << dropped_bits];
  ++count_;
}

std::chrono::nanoseconds LatencyHistogram::percentile(double percent) const {
  uint64_t seen = 0;
  for (const auto& [nanoseconds, count] : counts_by_nanoseconds_) {
    seen += count;
    if (100 * static_cast<double>(seen) >= percent * static_cast<double>(count_)) {
      return std::chrono::nanoseconds(nanoseconds);
    }
  }
  return {};
}
}  // namespace stoa
