// Shows on a terminal how far an import has come.
#include "server/client/progress_bar.h"
#include <fmt/core.h>
#include <unistd.h>
#include <algorithm>

namespace stoa {
namespace {
using Clock = std::chrono::steady_clock;
constexpr auto kRedrawInterval = std::chrono::milliseconds(200);
constexpr size_t kBarWidth = 20;
constexpr std::string_view kClearLine = "\r\x1B[K";

std::string describe(std::string_view activity, uint64_t bytes, std::optional<uint64_t> total_bytes, double seconds) {
  const double bytes_per_second = static_cast<double>(bytes) / seconds;
  std::string line = fmt::format("{}, {:.1f} MB/s", activity, bytes_per_second / 1e6);
  if (!total_bytes || *total_bytes == 0 || bytes == 0) return line;
  const double done = std::min(1.0, static_cast<double>(bytes) / static_cast<double>(*total_bytes));
  const auto seconds_left = static_cast<uint64_t>(seconds / done - seconds + 0.99);
  return fmt::format("[{:{}}] {:3.0f}% {}, {}:{:02} left", std::string(static_cast<size_t>(done * kBarWidth), '#'),
                     kBarWidth, 100 * done, line, seconds_left / 60, seconds_left % 60);
}
}  // namespace

ProgressBar::ProgressBar(std::optional<uint64_t> total_bytes, std::function<ImportProgress()> poll)
    : total_bytes_(total_bytes), poll_(std::move(poll)) {
  if (isatty(STDERR_FILENO)) thread_ = std::thread([this] { run(); });
}

ProgressBar::~ProgressBar() {
  if (!thread_.joinable()) return;
  {
    LockGuard lock(mutex_);
    stopping_ = true;
  }
  stop_.notifyOne();
  thread_.join();
}

bool ProgressBar::awaitRedraw() {
  LockGuard lock(mutex_);
  if (!stopping_) stop_.waitUntil(mutex_, Clock::now() + kRedrawInterval);
  return !stopping_;
}

void ProgressBar::run() {
  const Clock::time_point start = Clock::now();
  Clock::time_point reading_start = start;  // Parquet is read only once all of it has been sent.
  const auto seconds_since = [](Clock::time_point time) {
    return std::chrono::duration<double>(Clock::now() - time).count();
  };
  while (awaitRedraw()) {
    try {
      const ImportProgress progress = poll_();
      if (progress.read_bytes == 0) reading_start = Clock::now();
      const std::string line = progress.read_bytes == 0
                                   ? describe("sending", progress.sent_bytes, total_bytes_, seconds_since(start))
                                   : describe(fmt::format("{} rows", progress.rows), progress.read_bytes, total_bytes_,
                                              seconds_since(reading_start));
      fmt::print(stderr, "{}{}", kClearLine, line);
    } catch (const std::exception&) {
      continue;  // If the server has gone, the import itself says so.
    }
  }
  std::fwrite(kClearLine.data(), 1, kClearLine.size(), stderr);
}
}  // namespace stoa
