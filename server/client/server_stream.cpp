#include "server/client/server_stream.h"
#include <Poco/Net/NetException.h>

namespace stoa {
namespace {
constexpr long kHandshakeSeconds = 30;
}  // namespace

ServerStream::ServerStream(const ServerUrl& server)
    : socket_(Poco::Net::SocketAddress(server.uri.getHost(), server.uri.getPort())) {
  socket_.setNoDelay(true);
  if (!server.tls) return;
  tls_.emplace(*server.tls, server.uri.getHost());
  for (; !tls_->isEstablished(); receive()) {
    writeRaw(tls_->takeOutput());
    if (has_ended_) throw Poco::Net::NetException("it hung up during the TLS handshake");
    if (!socket_.poll({kHandshakeSeconds, 0}, Poco::Net::Socket::SELECT_READ)) {
      throw Poco::TimeoutException("in the TLS handshake");
    }
  }
}

void ServerStream::write(std::string_view bytes) {
  if (!tls_) return writeRaw(bytes);
  tls_->send(bytes);
  writeRaw(tls_->takeOutput());
}

bool ServerStream::awaitMore(const Poco::Timespan& timeout) {
  return has_ended_ || (socket_.poll(timeout, Poco::Net::Socket::SELECT_READ) && receive());
}

ServerStream::int_type ServerStream::underflow() {
  while (gptr() == egptr() && !has_ended_) receive();
  return gptr() == egptr() ? traits_type::eof() : traits_type::to_int_type(*gptr());
}

bool ServerStream::receive() {
  std::string_view bytes;
  try {
    bytes = std::string_view(arrived_.data(), socket_.receiveBytes(arrived_.data(), static_cast<int>(arrived_.size())));
  } catch (const Poco::Net::ConnectionResetException&) {
    // It has ended, and the reader knows whether too soon.
  }
  unread_.erase(0, gptr() - eback());
  const size_t before = unread_.size();
  setg(nullptr, nullptr, nullptr);
  has_ended_ = true;  // For good, if this throws.
  if (tls_) {
    tls_->receive(bytes, unread_);
  } else {
    unread_ += bytes;
  }
  setg(unread_.data(), unread_.data(), unread_.data() + unread_.size());
  has_ended_ = bytes.empty() || (tls_ && tls_->hasPeerFinished());
  return has_ended_ || unread_.size() > before;
}

void ServerStream::writeRaw(std::string_view bytes) {
  while (!bytes.empty()) {
    bytes.remove_prefix(socket_.sendBytes(bytes.data(), static_cast<int>(std::min<size_t>(bytes.size(), 1 << 30))));
  }
}
}  // namespace stoa
