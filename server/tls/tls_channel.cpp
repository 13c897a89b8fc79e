#include "server/tls/tls_channel.h"
#include <algorithm>
#include "common/text/ascii.h"
#include "server/config/log.h"
#include "server/tls/tls_session.h"

namespace stoa {
namespace {
constexpr std::string_view kAnswerToPlainHttp =
    "HTTP/1.1 400 Bad Request\r\nConnection: Close\r\nContent-Length: 24\r\n\r\nThis port speaks HTTPS.\n";

class TlsChannel final : public Protocol, private Channel {
 public:
  using MakeProtocol = std::function<std::unique_ptr<Protocol>(Channel&)>;

  TlsChannel(Channel& socket, const TlsContext& context, MakeProtocol make_protocol)
      : socket_(socket), context_(context), make_protocol_(std::move(make_protocol)) {}

  bool advance() override {
    if (!session_ && !socket_.received().empty() && isAsciiLetter(socket_.received().front())) {
      socket_.send({}, {}, kAnswerToPlainHttp);
      return false;
    }
    do {
      decrypt();
      if (!inner_ && session_ && session_->isEstablished()) inner_ = make_protocol_(*this);
      if (!inner_) return !isBroken() && !hasPeerFinished() && !hasTimedOut();
      if (!inner_->advance()) {
        finishSending();
        return false;
      }
    } while (canDecrypt());
    if (received().empty()) {  // An idle connection keeps no buffer.
      std::string().swap(plain_);
      plain_begin_ = 0;
    }
    return true;
  }

 private:
  const std::string& peerAddress() const override { return socket_.peerAddress(); }
  std::string_view received() const override { return std::string_view(plain_).substr(plain_begin_); }
  void consume(size_t bytes) override {
    plain_begin_ += bytes;
    if (bytes > 0) read_ahead_bytes_ = kReadAheadBytes;
  }
  void readAhead(size_t bytes) override { read_ahead_bytes_ = std::max(bytes, kReadAheadBytes); }
  bool hasPeerFinished() const override {
    return (session_ && session_->hasPeerFinished()) || (socket_.hasPeerFinished() && socket_.received().empty());
  }

  void send(std::string prefix, std::string payload, std::string_view static_suffix) override {
    attempt([&] {
      if (payload.size() < TlsSession::kRecordBytes)
        return session_->send(prefix.append(payload).append(static_suffix));
      for (const std::string_view part : {std::string_view(prefix), std::string_view(payload), static_suffix}) {
        session_->send(part);
      }
    });
  }
  bool isSending() const override { return socket_.isSending(); }
  void finishSending() override {
    if (!std::exchange(finishing_, true)) attempt([&] { session_->finish(); });
  }

  void setTimeout(double seconds) override { socket_.setTimeout(seconds); }
  bool hasTimedOut() const override { return socket_.hasTimedOut(); }
  bool isBroken() const override { return failed_ || socket_.isBroken(); }
  const Waker& waker() const override { return socket_.waker(); }

  /// A peer that reads nothing cannot make output pile up: while some waits, no more input is looked at.
  bool canDecrypt() const {
    return !socket_.received().empty() && !isBroken() && received().size() < read_ahead_bytes_ &&
           !(session_ && session_->hasOutput());
  }

  void decrypt() {
    flush();
    if (!canDecrypt()) return;
    plain_.erase(0, std::exchange(plain_begin_, 0));
    attempt([&] {
      if (!session_) session_.emplace(context_);
      session_->receive(socket_.received(), plain_);
    });
    socket_.consume(socket_.received().size());
  }

  template <class Step>
  void attempt(const Step& step) {
    try {
      if (!isBroken()) step();
    } catch (const std::exception& error) {
      failed_ = true;
      writeLog(LogLevel::Debug, fmt::format("Closing the connection from {}: {}", peerAddress(), error.what()));
    }
    flush();
  }

  void flush() {
    if (!session_ || socket_.isSending() || socket_.isBroken()) return;
    if (session_->hasOutput()) socket_.send({}, session_->takeOutput());
    if (finishing_ && !socket_.isSending()) socket_.finishSending();
  }

  Channel& socket_;
  const TlsContext context_;
  const MakeProtocol make_protocol_;
  /// Made when the peer first speaks, so that a silent one costs little.
  std::optional<TlsSession> session_;
  std::string plain_;
  size_t plain_begin_ = 0;
  size_t read_ahead_bytes_ = kReadAheadBytes;
  bool finishing_ = false;
  bool failed_ = false;
  std::unique_ptr<Protocol> inner_;
};
}  // namespace

std::unique_ptr<Protocol> speakTls(Channel& channel, const TlsContext& context, double handshake_seconds,
                                   std::function<std::unique_ptr<Protocol>(Channel&)> make_protocol) {
  channel.setTimeout(handshake_seconds);
  return std::make_unique<TlsChannel>(channel, context, std::move(make_protocol));
}
}  // namespace stoa
