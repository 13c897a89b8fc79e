#include "server/server.h"
#include "common/memory/process_memory.h"
#include "engine/context/context_shared_part.h"
#include "engine/context/machine.h"
#include "metrics/profile_events.h"
#include "server/access/exposure.h"
#include "server/config/log.h"
#include "server/tls/tls_channel.h"

namespace stoa {
namespace {
size_t oneForEightCores() { return (availableCores() - 1) / 8 + 1; }

void checkPorts(const ServerSettings& settings) {
  for (const auto& [name, port] : {std::pair("http_port", settings.http_port), {"https_port", settings.https_port}}) {
    if (port > UINT16_MAX) throw Error(ErrorCode::INVALID_CONFIG_PARAMETER, "{} is at most 65535, not {}", name, port);
  }
  if (settings.https_only && settings.https_port == 0) {
    throw Error(ErrorCode::INVALID_CONFIG_PARAMETER,
                "With https_only and no https_port, there is nothing to listen on");
  }
}

TlsContext loadCertificate(const ServerSettings& settings, WatchedFiles& watched) {
  if (settings.https_certificate_file.empty() || settings.https_private_key_file.empty()) {
    throw Error(ErrorCode::INVALID_CONFIG_PARAMETER,
                "https_port needs https_certificate_file and https_private_key_file");
  }
  watched.add(settings.https_certificate_file);
  watched.add(settings.https_private_key_file);
  TlsContext tls = TlsContext::ofServer(settings.https_certificate_file, settings.https_private_key_file);
  if (tls.isOutOfDate()) {
    writeLog(LogLevel::Warning,
             fmt::format("The certificate {} has expired, or is not valid yet", settings.https_certificate_file));
  }
  return tls;
}
}  // namespace

Server::Server(ConfigSource source)
    : source_(std::move(source)),
      shared_(openEngine()),
      passwords_(oneForEightCores()),
      routes_(*shared_, sessions_, passwords_),
      listener_(listenerOptions()) {
  for (const std::string& url : listener_.urls()) {
    writeLog(LogLevel::Information, fmt::format("Serving {} at {}", shared_->configuration()->server.path, url));
  }
}

// NOLINTNEXTLINE(bugprone-exception-escape): threads that cannot be stopped must end the process.
Server::~Server() {
  listener_.stop();
  shared_->logMetrics();
  shared_.reset();  // Before the listener goes: a worker may still be inside the waker of a query that has just ended.
}

std::unique_ptr<ContextSharedPart> Server::openEngine() {
  const LockGuard lock(reload_mutex_);
  Configuration configuration = source_.load(watched_);
  checkPorts(configuration.server);
  openLog(configuration.server);
  prepareAccess(configuration);
  return std::make_unique<ContextSharedPart>(
      std::move(configuration),
      ContextSharedPart::Hooks{.warn = [](const std::string& message) { writeLog(LogLevel::Warning, message); },
                               .reload_configuration = [this] { reloadConfiguration(); }});
}

void Server::prepareAccess(const Configuration& configuration) {
  refuseOpenUsersBeyondLoopback(configuration);
  warnOfWeakPasswords(configuration);
  if (configuration.server.https_port == 0) return;
  TlsContext loaded = loadCertificate(configuration.server, watched_);
  const LockGuard lock(tls_mutex_);
  tls_ = std::move(loaded);
}

TlsContext Server::tls() {
  const LockGuard lock(tls_mutex_);
  return *tls_;
}

TcpServer::Options Server::listenerOptions() {
  constexpr size_t kMaxThreads = 64;
  const std::shared_ptr<const ServerSettings> settings = routes_.settings();
  const auto http = [this](Channel& channel) { return std::make_unique<HttpConnection>(channel, routes_); };
  const auto https = [this, http](Channel& channel) {
    return speakTls(channel, tls(), routes_.settings()->http_receive_timeout, http);
  };
  std::vector<TcpServer::Port> ports;
  if (!settings->https_only) ports.push_back({static_cast<uint16_t>(settings->http_port), "http", http});
  if (settings->https_port != 0) ports.push_back({static_cast<uint16_t>(settings->https_port), "https", https});
  return {.host = settings->listen_host,
          .ports = std::move(ports),
          .threads = std::min(settings->http_threads ? settings->http_threads : oneForEightCores(), kMaxThreads),
          .max_connections = [this] {
            const size_t limit = routes_.settings()->max_connections;
            return std::min(limit ? limit : SIZE_MAX, shared_->spareDescriptors());
          }};
}

void Server::reloadConfiguration() {
  const LockGuard lock(reload_mutex_);
  try {
    watched_ = {};
    Configuration configuration = source_.load(watched_);
    for (const std::string_view name : configuration.keepFixedSettings(shared_->configuration()->server)) {
      writeLog(LogLevel::Warning, fmt::format("The change to {} needs a restart", name));
    }
    refuseLostProtection(*shared_->configuration(), configuration);
    prepareAccess(configuration);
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
  return watched_.haveChanged();
}

std::chrono::milliseconds Server::keepHouse() {
  using std::chrono::milliseconds;
  constexpr milliseconds kTick(1000);
  const auto now = std::chrono::steady_clock::now();
  if (now - ticked_at_ >= kTick) {
    ticked_at_ = now;
    sessions_.sweep();
    releaseStaleMemory();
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
