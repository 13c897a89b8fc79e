// One Asio event loop, on which each connection goes round: ask the driver, connect if need be, write, read.
#include "server/benchmark/load_generator.h"
#include <boost/asio/connect.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/signal_set.hpp>
#include <boost/asio/steady_timer.hpp>
#include <boost/asio/write.hpp>
#include <deque>
#include "server/benchmark/answer_parser.h"
#include "server/tls/tls_session.h"

namespace stoa {
namespace {
namespace asio = boost::asio;
using asio::ip::tcp;
using boost::system::error_code;
using Clock = std::chrono::steady_clock;

/// Keeps a run that ignores errors from spinning while the server is away.
constexpr std::chrono::milliseconds kReconnectPause{100};
constexpr size_t kReadBytes = 16 << 10;

/// What all connections share.
struct Load {
  const LoadOptions& options;
  LoadDriver& driver;
  asio::io_context loop{1};
  tcp::resolver::results_type addresses;
  std::vector<std::string> requests;
  size_t busy_connections = options.connections;
};

class LoadConnection {
 public:
  explicit LoadConnection(Load& load) : load_(load), socket_(load.loop), timer_(load.loop) {}

  void startNextQuery() {
    const std::optional<size_t> query = load_.driver.nextQuery();
    if (!query) {
      close();
      if (--load_.busy_connections == 0) load_.loop.stop();
      return;
    }
    request_ = load_.requests[*query];
    began_ = Clock::now();
    socket_.is_open() ? write() : connect();
  }

 private:
  void connect() {
    timer_.expires_after(load_.options.connect_timeout);
    timer_.async_wait([this](error_code cancelled) {
      if (!cancelled && connecting_) close();
    });
    connecting_ = true;
    asio::async_connect(socket_, load_.addresses, [this](error_code failure, const tcp::endpoint&) {
      if (!failure) socket_.set_option(tcp::no_delay(true), failure);
      if (failure) return failToConnect(reasonOf(failure));
      if (const ServerUrl& server = load_.options.server; server.tls) tls_.emplace(*server.tls, server.uri.getHost());
      shakeHands();
    });
  }

  void shakeHands() {
    if (!tls_ || tls_->isEstablished()) {
      connecting_ = false;
      timer_.cancel();
      return write();
    }
    encrypted_ = tls_->takeOutput();
    asio::async_write(socket_, asio::buffer(encrypted_), [this](error_code, size_t) {
      socket_.async_read_some(asio::buffer(buffer_), [this](error_code failure, size_t bytes) {
        if (failure) return failToConnect(reasonOf(failure));
        const std::optional<Error> fault = decrypt(bytes);
        fault ? failToConnect(fault->message()) : shakeHands();
      });
    });
  }

  /// From `buffer_` into `plain_`.
  std::optional<Error> decrypt(size_t bytes) {
    try {
      plain_.clear();
      tls_->receive({buffer_.data(), bytes}, plain_);
      return std::nullopt;
    } catch (const Error& fault) {
      return fault;
    }
  }

  static std::string reasonOf(error_code failure) {
    return failure == asio::error::operation_aborted ? "timed out" : failure.message();
  }

  void failToConnect(const std::string& reason) {
    connecting_ = false;
    close();
    load_.driver.onError(
        Error(ErrorCode::NETWORK_ERROR, "Cannot connect to {}: {}", load_.options.server.name(), reason));
    timer_.expires_after(kReconnectPause);
    timer_.async_wait([this](error_code) { startNextQuery(); });
  }

  void write() {
    answer_.emplace();
    if (tls_) {
      tls_->send(request_);
      request_ = encrypted_ = tls_->takeOutput();
    }
    // A server may refuse a request before it has read it all, so even a failed write is followed by a read.
    asio::async_write(socket_, asio::buffer(request_), [this](error_code, size_t) { read(); });
  }

  void read() {
    socket_.async_read_some(asio::buffer(buffer_), [this](error_code, size_t bytes) {
      if (!tls_ || bytes == 0) {
        answer_->feed({buffer_.data(), bytes});
      } else if (decrypt(bytes)) {
        answer_->feed({});
      } else if (!plain_.empty()) {
        answer_->feed(plain_);
      }
      answer_->finished() ? finishQuery() : read();
    });
  }

  void finishQuery() {
    if (const std::optional<Error> error = answer_->error()) {
      load_.driver.onError(*error);
    } else {
      load_.driver.onAnswer(Clock::now() - began_, answer_->bodyBytes());
    }
    if (!answer_->keepsAlive()) close();
    startNextQuery();
  }

  void close() { socket_ = tcp::socket(load_.loop); }

  Load& load_;
  tcp::socket socket_;
  asio::steady_timer timer_;
  std::optional<TlsSession> tls_;
  std::string encrypted_;
  std::string plain_;
  bool connecting_ = false;
  std::string_view request_;
  Clock::time_point began_;
  std::optional<AnswerParser> answer_;
  std::array<char, kReadBytes> buffer_;
};

void keepTicking(Load& load, asio::steady_timer& timer) {
  timer.expires_after(load.options.tick_interval);
  timer.async_wait([&](error_code) {
    load.driver.onTick();
    keepTicking(load, timer);
  });
}

void prepareRequests(Load& load, const std::vector<std::string>& queries) {
  const Poco::URI& url = load.options.server.uri;
  error_code failure;
  load.addresses = tcp::resolver(load.loop).resolve(url.getHost(), std::to_string(url.getPort()), failure);
  if (failure) throw Error(ErrorCode::NETWORK_ERROR, "Cannot find {}: {}", url.getHost(), failure.message());
  const std::string target = url.getPath().empty() ? "/" + url.getPathAndQuery() : url.getPathAndQuery();
  std::string fields = fmt::format("Host: {}\r\n", url.getAuthority());
  if (const std::string login = load.options.server.authorization(); !login.empty()) {
    fields += fmt::format("Authorization: {}\r\n", login);
  }
  for (const std::string& query : queries) {
    load.requests.push_back(
        fmt::format("POST {} HTTP/1.1\r\n{}Content-Length: {}\r\n\r\n{}", target, fields, query.size(), query));
  }
}
}  // namespace

void generateLoad(const LoadOptions& options, const std::vector<std::string>& queries, LoadDriver& driver) {
  Load load{options, driver};
  prepareRequests(load, queries);
  asio::signal_set signals(load.loop, SIGINT, SIGTERM);
  signals.async_wait([&](error_code, int) { load.loop.stop(); });
  asio::steady_timer ticks(load.loop);
  if (options.tick_interval.count() > 0) keepTicking(load, ticks);

  std::deque<LoadConnection> connections;
  while (connections.size() < options.connections) connections.emplace_back(load).startNextQuery();
  load.loop.run();
}
}  // namespace stoa
