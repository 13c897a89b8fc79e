// The two many-core fixes that no setting turns off: aligned counters, and searching by two characters. Searches the
// text on standard input.
#include <array>
#include <atomic>
#include <cstdio>
#include <iostream>
#include <sstream>
#include <thread>
#include "clickbench/locks/experiment.h"
#include "common/simd/string_search.h"

namespace stoa {
namespace {
constexpr size_t kCounters = 256;
constexpr size_t kStepsPerAction = 100;

/// Each thread counts in a counter of its own, so only the cache line is shared.
template <size_t kAlignment>
void measureCounters(std::string_view variant, size_t threads) {
  struct alignas(kAlignment) Counter {
    std::atomic<UInt64> value;
  };
  alignas(64) std::array<Counter, kCounters> counters{};
  std::atomic<size_t> taken = 0;
  const auto count = [&](size_t) {
    thread_local const size_t own = taken++ % kCounters;
    for (size_t step = 0; step < kStepsPerAction; ++step) counters[own].value.fetch_add(1, std::memory_order_relaxed);
  };
  Measurement measured = measure({threads, count});
  measured.actions_per_second *= kStepsPerAction / 1e6;
  report("Million increments a second", variant, threads, measured);
}

void measureSearch(std::string_view variant, const SubstringSearch& search, std::string_view text) {
  const auto find_all = [&](size_t) {
    std::string_view rest = text;
    for (size_t at = search.find(rest); at != std::string_view::npos; at = search.find(rest))
      rest.remove_prefix(at + 1);
    keep(rest);
  };
  Measurement measured = measure({1, find_all});
  measured.actions_per_second *= static_cast<double>(text.size()) / 1e6;
  report("Megabytes of URLs searched a second", variant, 1, measured);
}

void runSearchExperiment(std::string_view text) {
  SubstringSearch search("google", false);
  measureSearch("two rarest characters (Stoa)", search, text);
  search.probes[0] = 0;
  search.probes[1] = 1;
  measureSearch("first two characters", search, text);
  search.probes[1] = 0;
  measureSearch("first character", search, text);
}
}  // namespace
}  // namespace stoa

int main() try {
  const size_t cores = std::thread::hardware_concurrency();
  stoa::measureCounters<64>("a cache line each", cores);
  stoa::measureCounters<8>("packed", cores);
  std::ostringstream text;
  text << std::cin.rdbuf();
  stoa::runSearchExperiment(text.view());
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
