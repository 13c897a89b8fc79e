#include "server/server.h"
#include "engine/context/context_shared_part.h"
#include "engine/context/machine.h"
#include "metrics/profile_events.h"
#include "server/config/log.h"

namespace stoa {
Server::Server(ConfigSource source)
    : source_(std::move(source)),
      shared_(openEngine()),
      sessions_(*shared_),
      routes_(*shared_, sessions_),
      listener_(listenerOptions()) {
  writeLog(LogLevel::Information,
           fmt::format("Serving {} at http://{}", shared_->configuration()->server.path, listener_.address()));
}

// NOLINTNEXTLINE(bugprone-exception-escape): threads that cannot be stopped must end the process.
Server::~Server() {
  listener_.stop();
  shared_->logMetrics();
  shared_.reset();  // Before the listener goes: a worker may still be inside the waker of a query that has just ended.
}

std::unique_ptr<ContextSharedPart> Server::openEngine() {
  const LockGuard lock(reload_mutex_);
  loaded_fingerprint_ = source_.fingerprint();
  Configuration configuration = source_.load();
  if (configuration.server.http_port > UINT16_MAX) {
    throw Error(ErrorCode::INVALID_CONFIG_PARAMETER, "http_port is at most 65535, not {}",
                configuration.server.http_port);
  }
  openLog(configuration.server);
  return std::make_unique<ContextSharedPart>(
      std::move(configuration),
      ContextSharedPart::Hooks{.warn = [](const std::string& message) { writeLog(LogLevel::Warning, message); },
                               .reload_configuration = [this] { reloadConfiguration(); }});
}

TcpServer::Options Server::listenerOptions() {
  constexpr size_t kCoresPerThread = 8;
  constexpr size_t kMaxThreads = 64;
  const std::shared_ptr<const ServerSettings> settings = routes_.settings();
  const size_t threads = settings->http_threads ? settings->http_threads : (availableCores() - 1) / kCoresPerThread + 1;
  return {.host = settings->listen_host,
          .port = static_cast<uint16_t>(settings->http_port),
          .threads = std::min(threads, kMaxThreads),
          .max_connections =
              [this] {
                const size_t limit = routes_.settings()->max_connections;
                return std::min(limit ? limit : SIZE_MAX, shared_->spareDescriptors());
              },
          .make_protocol = [this](Channel& channel) { return std::make_unique<HttpConnection>(channel, routes_); }};
}

void Server::reloadConfiguration() {
  const LockGuard lock(reload_mutex_);
  try {
    loaded_fingerprint_ = source_.fingerprint();
    Configuration configuration = source_.load();
    for (const std::string_view name : configuration.keepFixedSettings(shared_->configuration()->server)) {
      writeLog(LogLevel::Warning, fmt::format("The change to {} needs a restart", name));
    }
    setLogLevel(parseLogLevel(configuration.server.logger_level));
    shared_->reconfigure(std::move(configuration));
  } catch (const Error& error) {
    writeLog(LogLevel::Error, "Keeping the old configuration: " + error.displayText());
    throw;
  }
  countEvent(ProfileEvent::MainConfigLoads);
  writeLog(LogLevel::Information, "Loaded the configuration again");
}

bool Server::haveFilesChanged() {
  const LockGuard lock(reload_mutex_);
  return source_.fingerprint() != loaded_fingerprint_;
}

std::chrono::milliseconds Server::keepHouse() {
  using std::chrono::milliseconds;
  constexpr milliseconds kTick(1000);
  const auto now = std::chrono::steady_clock::now();
  if (now - ticked_at_ >= kTick) {
    ticked_at_ = now;
    sessions_.sweep();
    shared_->logMetrics();
  }
  const milliseconds interval(std::min<UInt64>(routes_.settings()->config_reload_interval_ms, INT32_MAX));
  if (interval.count() == 0) return kTick;
  try {
    if (now - checked_at_ >= interval) {
      checked_at_ = now;
      if (haveFilesChanged()) reloadConfiguration();
    }
  } catch (const Error&) {
    // It has been logged, and nobody else is asking.
  }
  return std::min(interval, kTick);
}
}  // namespace stoa
