// One end of a TLS connection, as bytes in and bytes out. It has no socket, so blocking and asynchronous code share it.
#pragma once
#include <string_view>
#include <utility>
#include "server/tls/tls_context.h"

struct ssl_st;

namespace stoa {
/// Any call may leave output for the peer. A fault is a NETWORK_ERROR, after which only takeOutput() is of use.
class TlsSession {
 public:
  /// The most plain bytes in one record.
  static constexpr size_t kRecordBytes = 16 << 10;

  /// A server's end.
  explicit TlsSession(const TlsContext& context);
  /// A client's, which requires the certificate to be for `host`, a name or an address. It has output at once.
  TlsSession(const TlsContext& context, const std::string& host);

  /// Takes bytes from the peer, and appends to `plain` what they complete.
  void receive(std::string_view bytes, std::string& plain);
  /// Only once it is established.
  void send(std::string_view plain);
  /// Tells the peer that no more will come.
  void finish();

  bool isEstablished() const { return is_established_; }
  bool hasPeerFinished() const { return has_peer_finished_; }
  bool hasOutput() const { return !output_.empty(); }
  std::string takeOutput() { return std::exchange(output_, {}); }

 private:
  /// Collects the output of a call that gave `result`, and throws if that was a fault. Returns whether it succeeded.
  bool conclude(int result);

  std::unique_ptr<ssl_st, void (*)(ssl_st*)> ssl_;
  std::string output_;
  bool is_established_ = false;
  bool has_peer_finished_ = false;
};
}  // namespace stoa
