// Keeps many HTTP connections busy with queries, all from the calling thread.
#pragma once
#include <chrono>
#include <optional>
#include <string>
#include <vector>
#include "common/error.h"
#include "server/client/server_url.h"

namespace stoa {
struct LoadOptions {
  ServerUrl server;
  size_t connections = 1;
  std::chrono::nanoseconds connect_timeout{};
  /// Zero for no ticks.
  std::chrono::nanoseconds tick_interval{};
};

/// Decides what is sent, and learns how it went.
class LoadDriver {
 public:
  virtual ~LoadDriver() = default;
  /// The index of the query for a connection that is free, or nothing to close it.
  virtual std::optional<size_t> nextQuery() = 0;
  /// The latency runs to the answer's last byte, and includes connecting if that was needed.
  virtual void onAnswer(std::chrono::nanoseconds latency, size_t answer_bytes) = 0;
  /// The server's refusal, or a NETWORK_ERROR.
  virtual void onError(const Error& error) = 0;
  virtual void onTick() = 0;
};

/// Returns when every connection has been closed, or at once on SIGINT or SIGTERM. What the driver throws ends it too.
void generateLoad(const LoadOptions& options, const std::vector<std::string>& queries, LoadDriver& driver);
}  // namespace stoa
