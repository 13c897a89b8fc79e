// What a query has done so far as the value of a header field, and when the next such field is due.
#pragma once
#include <optional>
#include "engine/query/query.h"

namespace stoa {
constexpr std::string_view kProgressField = "X-ClickHouse-Progress";

/// A JSON object whose numbers are strings.
std::string formatProgress(const QueryProgress& progress);

/// Follows send_progress_in_http_headers and its interval, as they are when the request arrives.
class ProgressHeaders {
 public:
  ProgressHeaders(const Context& context, const Waker& wake);
  ~ProgressHeaders();
  ProgressHeaders(const ProgressHeaders&) = delete;
  ProgressHeaders& operator=(const ProgressHeaders&) = delete;

  bool areWanted() const { return interval_.has_value(); }
  /// Whether one is due. Either way, `wake` is called when the next one is.
  bool takeTurn();

 private:
  DeadlineTimer& timer_;
  const Waker& wake_;
  std::optional<std::chrono::milliseconds> interval_;
  std::optional<DeadlineTimer::Alarm> alarm_;
};
}  // namespace stoa
