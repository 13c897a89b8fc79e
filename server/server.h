// A running server: the engine, its HTTP interface, and the configuration that both follow.
#pragma once
#include "server/access/password_checker.h"
#include "server/api/routes.h"
#include "server/config/config_source.h"
#include "server/http/tcp_server.h"
#include "server/tls/tls_context.h"

namespace stoa {
class Server {
 public:
  /// Opens the log and the data directory and starts to listen, or throws.
  explicit Server(ConfigSource source);
  /// Cancels every query, waits for them to end, and checkpoints.
  ~Server();

  /// Throws, and keeps the old configuration, if the new one is broken. Thread-safe.
  void reloadConfiguration() STOA_EXCLUDES(reload_mutex_);
  /// Reloads changed files, frees expired sessions and logs metrics. Returns how soon the same thread should call
  /// again.
  std::chrono::milliseconds keepHouse() STOA_EXCLUDES(reload_mutex_);

 private:
  std::unique_ptr<ContextSharedPart> openEngine() STOA_EXCLUDES(reload_mutex_);
  /// Takes up the certificate, which new connections then get. Throws instead if `configuration` is not fit to serve.
  void prepareAccess(const Configuration& configuration) STOA_REQUIRES(reload_mutex_) STOA_EXCLUDES(tls_mutex_);
  TlsContext tls() STOA_EXCLUDES(tls_mutex_);
  TcpServer::Options listenerOptions();
  bool haveFilesChanged() STOA_EXCLUDES(reload_mutex_);

  const ConfigSource source_;
  Mutex reload_mutex_;
  WatchedFiles watched_ STOA_GUARDED_BY(reload_mutex_);
  Mutex tls_mutex_;
  std::optional<TlsContext> tls_ STOA_GUARDED_BY(tls_mutex_);
  std::chrono::steady_clock::time_point ticked_at_;
  std::chrono::steady_clock::time_point checked_at_;
  std::unique_ptr<ContextSharedPart> shared_;
  Sessions sessions_;
  PasswordChecker passwords_;
  Routes routes_;
  TcpServer listener_;
};
}  // namespace stoa
