// Percentiles of any number of durations, in bounded memory.
#pragma once
#include <chrono>
#include <cstdint>
#include <map>

namespace stoa {
/// Keeps the ten leading bits of each duration, so a percentile is at most 0.2% too low. Not thread-safe.
class LatencyHistogram {
 public:
  void add(std::chrono::nanoseconds latency);
  uint64_t count() const { return count_; }
  /// The least duration that at least `percent` of them do not exceed. Zero if there are none.
  std::chrono::nanoseconds percentile(double percent) const;

 private:
  std::map<uint64_t, uint64_t> counts_by_nanoseconds_;
  uint64_t count_ = 0;
};
}  // namespace stoa
