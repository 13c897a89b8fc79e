// Accepts connections and spreads them over the network threads.
#pragma once
#include "server/http/channel.h"

namespace stoa {
class TcpServer {
 public:
  struct Options {
    std::string host;
    uint16_t port = 0;
    size_t threads = 1;
    /// Asked before each accept. Connections beyond it wait in the kernel's queue.
    std::function<size_t()> max_connections;
    std::function<std::unique_ptr<Protocol>(Channel&)> make_protocol;
  };

  /// Listens, or throws NETWORK_ERROR.
  explicit TcpServer(Options options);
  /// Stops accepting, breaks every channel, and waits for their protocols to end.
  void stop();
  /// No waker of a channel may be called after this.
  ~TcpServer();

  /// As `host:port`.
  std::string address() const;

 private:
  class State;
  std::unique_ptr<State> state_;
};
}  // namespace stoa
