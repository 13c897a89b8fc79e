// Takes threads' stacks from a signal handler: on each thread's own timers, or from all threads on request.
#pragma once
#include <array>
#include <atomic>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

namespace stoa {
enum class SampleClock : uint8_t { Real, Cpu };

/// Whom a thread's samples belong to, and how often they are taken.
struct SampleLabel {
  /// Indexed by SampleClock; 0 is never.
  std::array<std::atomic<uint64_t>, 2> periods_ns{};
  /// Static text.
  std::atomic<const char*> query_kind = "";
  /// Not to be changed once a thread is sampled for this label.
  std::string query_id;
  /// Tells users apart, where a name might not fit.
  uint64_t user_key = 0;
};

struct StackSample {
  /// The innermost first.
  std::span<const uint64_t> stack() const { return {frames.data(), depth}; }

  SampleClock clock = SampleClock::Real;
  uint32_t thread_id = 0;
  /// The periods that it stands for: more than one if the signal came late.
  uint32_t weight = 1;
  uint32_t depth = 0;
  int64_t unix_time_ns = 0;
  const char* query_kind = "";
  uint64_t user_key = 0;
  /// Cut short if need be, and ended by a zero.
  std::array<char, 128> query_id{};
  std::array<uint64_t, 64> frames{};
};

/// From now on this thread's samples go to `label`, which must live until the next call; null drops them. Call it
/// again after changing a period. The timers run on from one label to the next, so this is free unless the period
/// differs, and work far shorter than a period still gets its share of samples.
void sampleThreadFor(const SampleLabel* label);

/// Readable while takeSample() has something. Samples are dropped if about a thousand are waiting.
int sampleDescriptor();
/// Never waits.
bool takeSample(StackSample& sample);

struct ThreadStack {
  std::string name;
  /// Without frames if the thread did not answer in time.
  StackSample sample;
};
/// Interrupts every thread of the process. Waits for them for a moment, and for at most half a second.
std::vector<ThreadStack> captureAllStacks();
}  // namespace stoa
