// `stoa server`.
#include <csignal>
#include "server/commands/command.h"
#include "server/commands/password_input.h"
#include "server/commands/service_manager.h"
#include "server/config/log.h"
#include "server/server.h"

namespace stoa {
namespace {
std::vector<std::string> overridesOf(const Arguments& arguments) {
  constexpr std::pair<const char*, const char*> kFlags[] = {
      {"--data-dir", "path="}, {"--listen-host", "listen_host="}, {"--http-port", "http_port="}};
  std::vector<std::string> overrides = arguments.all("--set");
  for (const auto& [flag, key] : kFlags) {
    if (const auto value = arguments.text(flag)) overrides.push_back(key + *value);
  }
  return overrides;
}

/// Threads inherit the mask, so that no handler ever runs: the main thread takes the signals when it is ready to.
sigset_t blockStopSignals() {
  sigset_t signals;
  sigemptyset(&signals);
  sigaddset(&signals, SIGTERM);
  sigaddset(&signals, SIGINT);
  pthread_sigmask(SIG_BLOCK, &signals, nullptr);
  return signals;
}

bool awaitSignal(const sigset_t& signals, std::chrono::milliseconds most) {
  const timespec timeout{most.count() / 1000, most.count() % 1000 * 1'000'000};
  return sigtimedwait(&signals, nullptr, &timeout) > 0;
}

int runServer(const Arguments& arguments) {
  const sigset_t stop_signals = blockStopSignals();
  {
    Server server(ConfigSource(arguments.text("--config"), overridesOf(arguments), passwordFromEnvironment()));
    reportReady();
    while (!awaitSignal(stop_signals, server.keepHouse())) continue;
    writeLog(LogLevel::Information, "Stopping");
  }
  writeLog(LogLevel::Information, "Stopped");
  return 0;
}
}  // namespace

Command serverCommand() {
  return {"server",
          "Serve a data directory over HTTP or HTTPS, until SIGTERM or Ctrl-C.",
          {"stoa server --data-dir ./data", "stoa server --config configs/config.xml --set max_memory_usage=4Gi"},
          {{"--config", "FILE", "An XML configuration, which is reloaded when it changes"},
           {"--data-dir", "DIR", "Where tables are kept (default: stoa-data)"},
           {"--listen-host", "HOST", "The address to listen on (default: 127.0.0.1)"},
           {"--http-port", "N", "The port to listen on (default: 8123)"},
           {.names = "--set",
            .value_name = "KEY=VALUE",
            .help = "Overrides a setting of the server, or a default of its queries",
            .repeated = true}},
          runServer};
}
}  // namespace stoa
