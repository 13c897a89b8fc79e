// `stoa benchmark`: replays queries over many connections, and reports their rate and latency.
#include <algorithm>
#include <array>
#include <cmath>
#include <iostream>
#include <random>
#include "engine/context/machine.h"
#include "metrics/latency_histogram.h"
#include "server/benchmark/load_generator.h"
#include "server/commands/server_options.h"

namespace stoa {
namespace {
using Clock = std::chrono::steady_clock;
using Seconds = std::chrono::duration<double>;

constexpr std::array kPercentiles{0.0, 10.0, 25.0, 50.0, 75.0, 90.0, 95.0, 99.0, 99.9, 99.99, 100.0};
constexpr double kDefaultConnectSeconds = 10;
constexpr double kLargestOption = 1e9;  // As seconds, this still fits in nanoseconds.
constexpr size_t kFilesBesideConnections = 16;

/// What happened since some moment.
struct Tally {
  Clock::time_point began = Clock::now();
  LatencyHistogram latencies;
  size_t answer_bytes = 0;
  size_t errors = 0;

  double seconds() const { return Seconds(Clock::now() - began).count(); }
  double perSecond(size_t amount) const { return static_cast<double>(amount) / seconds(); }
  double milliseconds(double percent) const { return 1000 * Seconds(latencies.percentile(percent)).count(); }
};

struct Schedule {
  size_t queries = 0;
  size_t iterations = 0;                ///< Zero for no limit.
  std::chrono::nanoseconds duration{};  ///< Zero for no limit.
  bool randomize = false;
  bool ignore_errors = false;
};

class Replay : public LoadDriver {
 public:
  explicit Replay(const Schedule& schedule) : schedule_(schedule) {}

  std::optional<size_t> nextQuery() override {
    if (schedule_.iterations > 0 && started_ == schedule_.iterations) return std::nullopt;
    if (schedule_.duration.count() > 0 && Clock::now() - total_.began >= schedule_.duration) return std::nullopt;
    const size_t turn = started_++;
    return (schedule_.randomize ? random_() : turn) % schedule_.queries;
  }

  void onAnswer(std::chrono::nanoseconds latency, size_t answer_bytes) override {
    total_.latencies.add(latency);
    recent_.latencies.add(latency);
    total_.answer_bytes += answer_bytes;
  }

  void onError(const Error& error) override {
    if (!schedule_.ignore_errors) throw error;
    if (errors_by_code_[error.code()]++ == 0) fmt::print(stderr, "{}\n", error.displayText());
    ++total_.errors;
    ++recent_.errors;
  }

  void onTick() override {
    fmt::print(stderr, "{:.1f} s: {:.0f} QPS, p50 {:.3f} ms, p99 {:.3f} ms, {} errors, {} running\n", total_.seconds(),
               recent_.perSecond(recent_.latencies.count()), recent_.milliseconds(50), recent_.milliseconds(99),
               recent_.errors, running());
    recent_ = {};
  }

  void printReport() const {
    fmt::print("Queries: {}\nErrors: {}\n", answered(), total_.errors);
    for (const auto& [code, count] : errors_by_code_) fmt::print("  {}: {}\n", errorCodeName(code), count);
    if (running() > 0) fmt::print("Interrupted: {}\n", running());
    fmt::print("Seconds: {:.3f}\nQPS: {:.1f}\nResult MB/s: {:.3f}\n", total_.seconds(), total_.perSecond(answered()),
               total_.perSecond(total_.answer_bytes) / 1e6);
    if (answered() == 0) return;
    for (const double percent : kPercentiles) fmt::print("p{:g}: {:.3f} ms\n", percent, total_.milliseconds(percent));
  }

  size_t answered() const { return total_.latencies.count(); }

 private:
  size_t running() const { return started_ - answered() - total_.errors; }

  Schedule schedule_;
  std::mt19937_64 random_{std::random_device()()};
  size_t started_ = 0;
  Tally total_;
  Tally recent_;
  std::map<ErrorCode, size_t> errors_by_code_;
};

double amountOption(const Arguments& arguments, std::string_view name, double fallback) {
  const double amount = arguments.number(name).value_or(fallback);
  if (amount < 0 || amount > kLargestOption) {
    throw Error(ErrorCode::BAD_ARGUMENTS, "{} takes a number from 0 to {:.0f}, not {}", name, kLargestOption, amount);
  }
  return amount;
}

size_t countOption(const Arguments& arguments, std::string_view name, double fallback) {
  const double count = amountOption(arguments, name, fallback);
  if (count != std::floor(count)) throw Error(ErrorCode::BAD_ARGUMENTS, "{} takes a whole number, not {}", name, count);
  return static_cast<size_t>(count);
}

std::chrono::nanoseconds secondsOption(const Arguments& arguments, std::string_view name, double fallback) {
  return std::chrono::ceil<std::chrono::nanoseconds>(Seconds(amountOption(arguments, name, fallback)));
}

LoadOptions loadOptions(const Arguments& arguments) {
  LoadOptions options{.server = serverOf(arguments),
                      .connections = countOption(arguments, "--concurrency", 1),
                      .connect_timeout = secondsOption(arguments, "--connect_timeout", kDefaultConnectSeconds),
                      .tick_interval = secondsOption(arguments, "--delay", 1)};
  if (options.connections == 0) throw Error(ErrorCode::BAD_ARGUMENTS, "--concurrency must be at least 1");
  if (options.connect_timeout.count() == 0) throw Error(ErrorCode::BAD_ARGUMENTS, "--connect_timeout must be above 0");
  if (const size_t limit = raiseOpenFileLimit(); options.connections + kFilesBesideConnections > limit) {
    throw Error(ErrorCode::BAD_ARGUMENTS, "{} connections need more than the {} open files that `ulimit -Hn` allows",
                options.connections, limit);
  }
  return options;
}

std::vector<std::string> queriesToReplay(const Arguments& arguments) {
  if (arguments.has("--query")) return arguments.all("--query");
  std::vector<std::string> queries;
  for (std::string line; std::getline(std::cin >> std::ws, line);) {
    if (!line.starts_with("--")) queries.push_back(line);
  }
  if (queries.empty()) {
    throw Error(ErrorCode::BAD_ARGUMENTS, "There is no query: give --query, or one on each line of standard input");
  }
  return queries;
}

int runBenchmark(const Arguments& arguments) {
  const LoadOptions options = loadOptions(arguments);
  const std::vector<std::string> queries = queriesToReplay(arguments);
  Replay replay({.queries = queries.size(),
                 .iterations = countOption(arguments, "--iterations", 0),
                 .duration = secondsOption(arguments, "--timelimit", 0),
                 .randomize = arguments.has("--randomize"),
                 .ignore_errors = arguments.has("--ignore-error")});
  generateLoad(options, queries, replay);
  replay.printReport();
  return replay.answered() > 0 ? 0 : 1;
}
}  // namespace

Command benchmarkCommand() {
  return {.name = "benchmark",
          .summary = "Replay queries over many connections, and report their rate and latency",
          .examples = {"stoa benchmark --concurrency 1000 --timelimit 10 --query 'SELECT 1'",
                       "stoa benchmark -c 8 -t 60 --randomize < queries.sql"},
          .options = withServerOptions(
              {{"-q,--query", "SQL", "A query to replay. Without it, each line of standard input is one", true},
               {"-c,--concurrency", "N", "Connections, each with one query at a time; by default 1"},
               {"-t,--timelimit", "SECONDS", "Start no query after this long; by default, run until Ctrl-C"},
               {"-i,--iterations", "N", "Start no more than this many queries in all"},
               {"-d,--delay", "SECONDS", "Time between progress lines; by default 1, and 0 for none"},
               {"-r,--randomize", "", "Pick the queries at random instead of in turn"},
               {"--continue_on_errors,--ignore-error", "", "Count errors instead of stopping at the first"},
               {"--connect_timeout", "SECONDS", "How long connecting may take; by default 10"}}),
          .run = runBenchmark};
}
}  // namespace stoa
