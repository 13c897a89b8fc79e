#include "server/api/progress_headers.h"
#include <algorithm>
#include "engine/context/context_shared_part.h"
#include "engine/query/query_services.h"

namespace stoa {
std::string formatProgress(const QueryProgress& progress) {
  return fmt::format(
      R"({{"read_rows":"{0}","read_bytes":"{1}","written_rows":"{2}","written_bytes":"{3}","total_rows_to_read":"{0}",)"
      R"("result_rows":"{4}","result_bytes":"{5}","elapsed_ns":"{6}","memory_usage":"{7}"}})",
      progress.read_rows, progress.read_bytes, progress.written_rows, progress.written_bytes, progress.result_rows,
      progress.result_bytes, progress.elapsed.count(), progress.peak_memory_bytes);
}

ProgressHeaders::ProgressHeaders(const Context& context, const Waker& wake)
    : timer_(context.shared().queries().deadlines), wake_(wake) {
  constexpr UInt64 kLeastMs = 10;
  constexpr UInt64 kMostMs = 86'400'000;
  const std::shared_ptr<const Settings> settings = context.settings();
  if (!settings->send_progress_in_http_headers) return;
  interval_.emplace(std::clamp(settings->http_headers_progress_interval_ms, kLeastMs, kMostMs));
}

ProgressHeaders::~ProgressHeaders() {
  if (alarm_) timer_.clear(*alarm_);
}

bool ProgressHeaders::takeTurn() {
  if (!interval_) return false;
  const DeadlineTimer::Clock::time_point now = DeadlineTimer::Clock::now();
  if (alarm_ && now < alarm_->first) return false;
  const bool is_due = alarm_.has_value();
  alarm_ = timer_.set(now + *interval_, wake_);
  return is_due;
}
}  // namespace stoa
