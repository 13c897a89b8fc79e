#include <unistd.h>
#include <filesystem>
#include <thread>
#include "common/io/file_system.h"
#include "engine/profiler/metric_log.h"
#include "engine/profiler/trace_log.h"
#include "metrics/symbols.h"
#include "storage/snapshot/active_parts.h"
#include "tests/unit/catch.h"

namespace stoa {
struct PartsLockForTests {
  static SharedMutex& of(ActiveParts& parts) { return parts.mutex_; }
};

namespace {
size_t realSamplesIn(TraceLog& log, std::string_view function) {
  size_t count = 0;
  for (const TraceLog::SamplePtr& sample : log.snapshot()) {
    std::string names;
    for (const uint64_t address : sample->stack()) names += demangle(std::string(symbolAt(address)));
    count += sample->clock == SampleClock::Real && names.find(function) != std::string::npos;
  }
  return count;
}
}  // namespace

TEST_CASE("a wait for a table's parts lock is counted, and shows in the Real samples") {
  TraceLog log;
  log.setCapacity(1000);
  ActiveParts parts;
  EventCounters events;
  std::thread planner;
  {
    const LockGuard held(PartsLockForTests::of(parts));
    planner = std::thread([&] {
      const SampleLabel label{.periods_ns = {1'000'000, 1'000'000}, .query_id = "planner"};
      sampleThreadFor(&label);
      parts.snapshot();
      sampleThreadFor(nullptr);
      events.takeFromThread();
    });
    for (int tries = 0; tries < 5000 && realSamplesIn(log, "stoa::SharedMutex::") < 5; ++tries) {
      std::this_thread::sleep_for(std::chrono::milliseconds(2));
    }
  }
  planner.join();
#if !__has_feature(thread_sanitizer)  // It holds signals back until the wait is over.
  REQUIRE(realSamplesIn(log, "stoa::ActiveParts::snapshot") >= 5);
#endif
  REQUIRE(events[ProfileEvent::PartsLockWaitMicroseconds] > 0);
}

TEST_CASE("the metric log thins old rows without losing a count, and forgets them after thirty days") {
  constexpr UInt32 kStart = 1'800'000'000;
  constexpr UInt32 kDay = 86'400;
  constexpr auto kEvent = ProfileEvent::MainConfigLoads;
  const std::string path = std::filesystem::temp_directory_path() / ("stoa-metric-log-" + std::to_string(getpid()));
  MetricLog log(posixFileSystem(), path);
  log.collect(kStart - 1);
  for (UInt32 second = 0; second < 1800; ++second) {
    countEvent(kEvent);
    log.collect(kStart + second);
  }
  const auto rows_of_the_half_hour = [&](UInt32 now, Int64 expected_count) {
    log.collect(now);
    size_t rows = 0;
    Int64 count = 0;
    for (const MetricLog::Row& row : MetricLog(posixFileSystem(), path).rows()) {
      if (row.time < kStart || row.time >= kStart + 1800) continue;
      ++rows;
      count += row.values[static_cast<size_t>(kEvent)];
    }
    REQUIRE(count == expected_count);
    return rows;
  };
  REQUIRE(rows_of_the_half_hour(kStart + 3000, 1800) == 1800);
  REQUIRE(rows_of_the_half_hour(kStart + kDay / 2, 1800) == 30);
  REQUIRE(rows_of_the_half_hour(kStart + 29 * kDay, 1800) == 2);
  REQUIRE(rows_of_the_half_hour(kStart + 31 * kDay, 0) == 0);
  std::filesystem::remove(path);
}
}  // namespace stoa
