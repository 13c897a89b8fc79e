// The Channel over an Asio socket. Asio compiles slowly, so tcp_server.cpp alone includes this.
#pragma once
#include <boost/asio/io_context.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/post.hpp>
#include <boost/asio/steady_timer.hpp>
#include <cstring>
#include "metrics/profile_events.h"
#include "server/http/channel.h"

namespace stoa {
namespace asio = boost::asio;
using AsioExecutor = asio::io_context::executor_type;
using AsioSocket = asio::basic_stream_socket<asio::ip::tcp, AsioExecutor>;
using AsioTimer =
    asio::basic_waitable_timer<std::chrono::steady_clock, asio::wait_traits<std::chrono::steady_clock>, AsioExecutor>;
using AsioError = boost::system::error_code;

class SocketChannel final : public Channel, public std::enable_shared_from_this<SocketChannel> {
 public:
  explicit SocketChannel(AsioSocket socket) : socket_(std::move(socket)), timer_(socket_.get_executor()) {
    AsioError ignored;
    socket_.set_option(asio::ip::tcp::no_delay(true), ignored);
    socket_.non_blocking(true, ignored);
    peer_address_ = socket_.remote_endpoint(ignored).address().to_string();
  }

  /// `on_close` is called once the protocol has ended. Until then, the caller must keep the channel alive.
  void start(const std::function<std::unique_ptr<Protocol>(Channel&)>& make_protocol, std::function<void()> on_close) {
    waker_ = [weak = weak_from_this(), pending = wake_pending_, executor = socket_.get_executor()] {
      if (pending->exchange(true)) return;
      asio::post(executor, [weak, pending] {
        pending->exchange(false);
        if (const auto self = weak.lock()) self->advance();
      });
    };
    on_close_ = std::move(on_close);
    protocol_ = make_protocol(*this);
    advance();
  }

  void breakOff() {
    broken_ = true;
    advance();
  }

  const std::string& peerAddress() const override { return peer_address_; }
  std::string_view received() const override { return {input_.get() + input_begin_, input_end_ - input_begin_}; }
  void consume(size_t bytes) override {
    input_begin_ += bytes;
    if (bytes > 0) read_ahead_bytes_ = kReadAheadBytes;
  }
  void readAhead(size_t bytes) override { read_ahead_bytes_ = std::max(bytes, kReadAheadBytes); }
  bool hasPeerFinished() const override { return peer_finished_; }

  void send(std::string prefix, std::string payload, std::string_view static_suffix) override {
    prefix_ = std::move(prefix);
    payload_ = std::move(payload);
    unsent_ = {asio::buffer(prefix_), asio::buffer(payload_), asio::buffer(static_suffix)};
    // Among many connections, a completion handler would find this one's state gone from the cache.
    AsioError left_to_write;
    if (payload_.size() <= kSmallAnswerBytes) noteSent(socket_.write_some(unsent_, left_to_write));
    if (asio::buffer_size(unsent_) > 0) write();
  }
  bool isSending() const override { return sending_; }
  void finishSending() override {
    AsioError ignored;
    socket_.shutdown(AsioSocket::shutdown_send, ignored);
  }

  void setTimeout(double seconds) override {
    timeout_ = std::chrono::duration_cast<Clock::duration>(std::chrono::duration<double>(seconds));
    restartTimeout();
  }
  bool hasTimedOut() const override { return timed_out_; }
  bool isBroken() const override { return broken_; }
  const Waker& waker() const override { return waker_; }

 private:
  using Clock = std::chrono::steady_clock;
  /// An idle connection holds no more than this. The buffer grows while reads keep filling it.
  static constexpr size_t kSmallInputBytes = 4096;
  static constexpr size_t kSmallAnswerBytes = 4096;

  void advance() {
    if (!protocol_) return;
    if (protocol_->advance()) {
      read();
      return watchDeadline();
    }
    protocol_.reset();
    AsioError ignored;
    socket_.close(ignored);
    timer_.cancel();
    on_close_();
  }

  void read() {
    if (reading_ || peer_finished_ || broken_ || received().size() >= read_ahead_bytes_) return;
    makeRoomToRead();
    reading_ = true;
    socket_.async_read_some(asio::buffer(input_.get() + input_end_, input_capacity_ - input_end_),
                            [self = shared_from_this()](AsioError error, size_t bytes) {
                              countEvent(ProfileEvent::NetworkReceiveBytes, bytes);
                              self->reading_ = false;
                              self->input_end_ += bytes;
                              self->peer_finished_ = error.failed();
                              self->broken_ |= error && error != asio::error::eof;
                              self->advance();
                            });
  }

  void makeRoomToRead() {
    const std::string_view kept = received();
    size_t capacity = input_capacity_;
    if (input_end_ == input_capacity_) capacity = std::clamp(4 * capacity, kSmallInputBytes, read_ahead_bytes_);
    if (input_end_ < kSmallInputBytes) capacity = kSmallInputBytes;
    if (capacity != input_capacity_) {
      auto resized = std::make_unique_for_overwrite<char[]>(capacity);
      kept.copy(resized.get(), kept.size());
      input_ = std::move(resized);
      input_capacity_ = capacity;
    } else if (input_begin_ > 0) {
      std::memmove(input_.get(), kept.data(), kept.size());
    }
    input_begin_ = 0;
    input_end_ = kept.size();
  }

  void noteSent(size_t bytes) {
    countEvent(ProfileEvent::NetworkSendBytes, bytes);
    for (asio::const_buffer& buffer : unsent_) {
      const size_t sent = std::min(bytes, buffer.size());
      buffer += sent;
      bytes -= sent;
    }
  }

  void write() {
    sending_ = true;
    socket_.async_write_some(unsent_, [self = shared_from_this()](AsioError error, size_t bytes) {
      self->noteSent(bytes);
      self->broken_ |= error.failed();
      self->restartTimeout();
      if (!self->broken_ && asio::buffer_size(self->unsent_) > 0) return self->write();
      self->sending_ = false;
      std::string().swap(self->payload_);
      self->advance();
    });
  }

  void restartTimeout() {
    timed_out_ = false;
    deadline_ = timeout_.count() > 0 ? Clock::now() + timeout_ : Clock::time_point::max();
  }

  /// Deadlines mostly move away, so the timer is left to ring early: arming it for each request would cost a system
  /// call.
  void watchDeadline() {
    if (timed_out_ || deadline_ >= rings_at_) return;
    rings_at_ = deadline_;
    timer_.expires_at(rings_at_);
    timer_.async_wait([self = shared_from_this()](AsioError error) {
      if (error) return;
      self->rings_at_ = Clock::time_point::max();
      self->timed_out_ = Clock::now() >= self->deadline_;
      self->advance();
    });
  }

  AsioSocket socket_;
  AsioTimer timer_;
  std::string peer_address_;
  std::unique_ptr<Protocol> protocol_;
  std::function<void()> on_close_;
  Waker waker_;
  const std::shared_ptr<std::atomic<bool>> wake_pending_ = std::make_shared<std::atomic<bool>>(false);
  bool broken_ = false;

  std::unique_ptr<char[]> input_;
  size_t input_capacity_ = 0;
  size_t input_begin_ = 0;
  size_t input_end_ = 0;
  size_t read_ahead_bytes_ = kReadAheadBytes;
  bool reading_ = false;
  bool peer_finished_ = false;

  std::string prefix_;
  std::string payload_;
  std::array<asio::const_buffer, 3> unsent_;
  bool sending_ = false;

  Clock::duration timeout_{};
  Clock::time_point deadline_ = Clock::time_point::max();
  Clock::time_point rings_at_ = Clock::time_point::max();
  bool timed_out_ = false;
};
}  // namespace stoa
