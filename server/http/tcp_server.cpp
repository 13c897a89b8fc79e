#include "server/http/tcp_server.h"
#include <boost/asio/executor_work_guard.hpp>
#include <deque>
#include <thread>
#include <unordered_set>
#include "metrics/gauges.h"
#include "server/http/socket_channel.h"

namespace stoa {
namespace {
using Acceptor = asio::basic_socket_acceptor<asio::ip::tcp, AsioExecutor>;

/// A thread and the channels that it serves. Only that thread touches them, so they need no lock.
class NetworkThread {
 public:
  // NOLINTNEXTLINE(bugprone-exception-escape): threads that cannot be stopped must end the process.
  ~NetworkThread() {
    if (thread_.joinable()) stop();
    join();
  }

  AsioExecutor executor() { return events_.get_executor(); }

  void serve(AsioSocket socket, const TcpServer::Port& port, const std::function<void()>& on_close) {
    const auto channel = std::make_shared<SocketChannel>(std::move(socket));
    channels_.insert(channel);
    channel->start(port.make_protocol, [this, weak = std::weak_ptr(channel), on_close] {
      on_close();
      channels_.erase(weak.lock());
      if (stopping_ && channels_.empty()) keep_running_.reset();
    });
  }

  void stop() {
    asio::post(events_, [this] {
      stopping_ = true;
      if (channels_.empty()) keep_running_.reset();
      for (const auto& channel : std::vector(channels_.begin(), channels_.end())) channel->breakOff();
    });
  }

  void join() {
    if (thread_.joinable()) thread_.join();
  }

 private:
  asio::io_context events_{1};
  asio::executor_work_guard<AsioExecutor> keep_running_{events_.get_executor()};
  std::unordered_set<std::shared_ptr<SocketChannel>> channels_;
  bool stopping_ = false;
  std::thread thread_{[this] {
    pthread_setname_np(pthread_self(), "stoa-http");
    events_.run();
  }};
};
}  // namespace

/// The first thread also accepts.
class TcpServer::State {
 public:
  explicit State(Options options) : options_(std::move(options)), threads_(options_.threads) {
    for (const Port& port : options_.ports) {
      try {
        listen(listeners_.emplace_back(port, home()));
      } catch (const boost::system::system_error& error) {
        throw Error(ErrorCode::NETWORK_ERROR, "Cannot listen on {}:{}: {}", options_.host, port.number,
                    error.code().message());
      }
    }
    asio::post(home(), [this] {
      for (Listener& listener : listeners_) accept(listener);
    });
  }

  const std::vector<std::string>& urls() const { return urls_; }

  void stop() {
    // From the accepting thread, so that the others hear of it after the last connection that it hands them.
    asio::post(home(), [this] {
      for (Listener& listener : listeners_) {
        AsioError ignored;
        listener.acceptor.close(ignored);
        listener.retry.cancel();
      }
      for (NetworkThread& thread : threads_) thread.stop();
    });
    for (NetworkThread& thread : threads_) thread.join();
  }

 private:
  static constexpr std::chrono::milliseconds kRetryAfter{50};

  struct Listener {
    Listener(const Port& port, const AsioExecutor& executor) : port(port), acceptor(executor), retry(executor) {}
    const Port& port;
    Acceptor acceptor;
    AsioTimer retry;
  };

  AsioExecutor home() { return threads_.front().executor(); }

  void listen(Listener& listener) {
    asio::ip::basic_resolver<asio::ip::tcp, AsioExecutor> resolver(home());
    const asio::ip::tcp::endpoint endpoint =
        *resolver.resolve(options_.host, std::to_string(listener.port.number)).begin();
    Acceptor& acceptor = listener.acceptor;
    acceptor.open(endpoint.protocol());
    acceptor.set_option(Acceptor::reuse_address(true));
    acceptor.bind(endpoint);
    acceptor.listen();
    const std::string host = endpoint.address().to_string();
    urls_.push_back(fmt::format("{}://{}:{}", listener.port.scheme,
                                endpoint.address().is_v6() ? "[" + host + "]" : host,
                                acceptor.local_endpoint().port()));
  }

  void accept(Listener& listener) {
    if (!listener.acceptor.is_open()) return;
    if (connections_ >= options_.max_connections()) return acceptLater(listener);
    NetworkThread& thread = threads_[accepted_++ % threads_.size()];
    listener.acceptor.async_accept(thread.executor(), [this, &listener, &thread](AsioError error, AsioSocket socket) {
      if (!listener.acceptor.is_open()) return;
      if (error) return acceptLater(listener);  // Most likely out of descriptors: trying again at once would spin.
      countEvent(ProfileEvent::HTTPServerConnectionsCreated);
      setGauge(Gauge::HTTPConnection, static_cast<int64_t>(++connections_));
      asio::post(thread.executor(), [this, &listener, &thread, socket = std::move(socket)]() mutable {
        thread.serve(std::move(socket), listener.port, [this] { asio::post(home(), [this] { noteClosed(); }); });
      });
      accept(listener);
    });
  }

  void acceptLater(Listener& listener) {
    listener.retry.expires_after(kRetryAfter);
    listener.retry.async_wait([this, &listener](AsioError /*cancelled*/) { accept(listener); });
  }

  void noteClosed() {
    setGauge(Gauge::HTTPConnection, static_cast<int64_t>(--connections_));
    for (Listener& listener : listeners_) listener.retry.cancel();
  }

  const Options options_;
  std::deque<NetworkThread> threads_;
  std::deque<Listener> listeners_;
  std::vector<std::string> urls_;
  size_t connections_ = 0;
  size_t accepted_ = 0;
};

TcpServer::TcpServer(Options options) : state_(std::make_unique<State>(std::move(options))) {}

// NOLINTNEXTLINE(bugprone-exception-escape): threads that cannot be stopped must end the process.
TcpServer::~TcpServer() { stop(); }

void TcpServer::stop() { state_->stop(); }

std::vector<std::string> TcpServer::urls() const { return state_->urls(); }
}  // namespace stoa
