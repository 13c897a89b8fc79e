// Accepts connections and spreads them over the network threads.
#pragma once
#include <vector>
#include "server/http/channel.h"

namespace stoa {
class TcpServer {
 public:
  struct Port {
    uint16_t number = 0;
    std::string_view scheme;
    std::function<std::unique_ptr<Protocol>(Channel&)> make_protocol;
  };
  struct Options {
    std::string host;
    std::vector<Port> ports;
    size_t threads = 1;
    /// Asked before each accept. Connections beyond it, on all ports together, wait in the kernel's queue.
    std::function<size_t()> max_connections;
  };

  /// Listens, or throws NETWORK_ERROR.
  explicit TcpServer(Options options);
  /// Stops accepting, breaks every channel, and waits for their protocols to end.
  void stop();
  /// No waker of a channel may be called after this.
  ~TcpServer();

  /// As `scheme://host:port`.
  std::vector<std::string> urls() const;

 private:
  class State;
  std::unique_ptr<State> state_;
};
}  // namespace stoa
