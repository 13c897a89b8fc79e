// A blocking connection to a server, plain or in TLS.
#pragma once
#include <Poco/Net/StreamSocket.h>
#include <streambuf>
#include "server/client/server_url.h"
#include "server/tls/tls_session.h"

namespace stoa {
/// Is read as a stream buffer, which simply ends if the connection breaks. Other faults are Poco's exceptions, or an
/// Error from TLS.
class ServerStream : public std::streambuf {
 public:
  explicit ServerStream(const ServerUrl& server);

  void write(std::string_view bytes);
  /// Whether more bytes, or the end, arrived within `timeout`. It may give up sooner.
  bool awaitMore(const Poco::Timespan& timeout);

 private:
  int_type underflow() override;
  /// Waits for the socket once. Returns whether that brought bytes to read, or the end.
  bool receive();
  void writeRaw(std::string_view bytes);

  Poco::Net::StreamSocket socket_;
  std::optional<TlsSession> tls_;
  std::string arrived_ = std::string(64 << 10, '\0');
  std::string unread_;
  bool has_ended_ = false;
};
}  // namespace stoa
