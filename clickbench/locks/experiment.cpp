// Runs trials, and prints their measurements.
#include "clickbench/locks/experiment.h"
#include <fmt/core.h>
#include <latch>
#include <thread>
#include <vector>

namespace stoa {
namespace {
using Clock = std::chrono::steady_clock;
using Seconds = std::chrono::duration<double>;

constexpr std::chrono::milliseconds kTrialTime{350};

double slowestWriteMs(const Trial& trial, const std::atomic<bool>& stopped) {
  Clock::duration slowest{};
  while (trial.write && !stopped) {
    const Clock::time_point began = Clock::now();
    trial.write();
    slowest = std::max(slowest, Clock::now() - began);
    std::this_thread::sleep_for(trial.write_pause);
  }
  return 1000 * Seconds(slowest).count();
}
}  // namespace

Measurement measure(const Trial& trial) {
  Measurement result;
  EventCounters events;
  std::atomic<size_t> actions = 0;
  std::atomic<bool> stopped = false;
  std::latch start(1);
  std::vector<std::jthread> threads;
  threads.reserve(trial.threads + 1);
  for (size_t thread = 0; thread < trial.threads; ++thread) {
    threads.emplace_back([&, thread] {
      start.wait();
      size_t done = 0;
      for (; !stopped.load(std::memory_order_relaxed); ++done) trial.action(done * trial.threads + thread);
      actions += done;
      events.takeFromThread();
    });
  }
  threads.emplace_back([&] {
    start.wait();
    result.slowest_write_ms = slowestWriteMs(trial, stopped);
  });

  const Clock::time_point began = Clock::now();
  start.count_down();
  std::this_thread::sleep_until(began + kTrialTime);
  stopped = true;
  for (size_t thread = 0; thread < trial.threads; ++thread) threads[thread].join();
  const double seconds = Seconds(Clock::now() - began).count();
  threads.back().join();

  const auto waited =
      events[ProfileEvent::ContextLockWaitMicroseconds] + events[ProfileEvent::PartsLockWaitMicroseconds];
  result.actions_per_second = static_cast<double>(actions) / seconds;
  result.waiting_percent = 100 * Seconds(std::chrono::microseconds(waited)).count() / seconds / trial.threads;
  return result;
}

void report(std::string_view experiment, std::string_view variant, size_t x, const Measurement& measurement) {
  fmt::print(R"({{"experiment": "{}", "variant": "{}", "x": {}, "rate": {}, "waiting": {}, "slowest_write": {}}}{})",
             experiment, variant, x, measurement.actions_per_second, measurement.waiting_percent,
             measurement.slowest_write_ms, '\n');
}

void work(size_t steps) {
  for (size_t step = 0, state = 1; step < steps; ++step) {
    state = state * state + step;
    asm volatile("" : "+r"(state));
  }
}
}  // namespace stoa
