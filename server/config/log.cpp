#include "server/config/log.h"
#include <Poco/DateTimeFormatter.h>
#include <Poco/File.h>
#include <Poco/FileChannel.h>
#include <Poco/Message.h>
#include <Poco/Path.h>
#include <algorithm>
#include <atomic>
#include <cstdio>
#include "common/error.h"
#include "engine/context/server_settings.h"

namespace stoa {
namespace {
std::atomic<LogLevel> current_level = LogLevel::Information;
bool to_console = true;
Poco::AutoPtr<Poco::FileChannel> file;

std::string formatLine(LogLevel level, std::string_view message) {
  constexpr std::string_view kLabels[] = {"", "Error", "Warning", "Information", "Debug"};
  std::string line =
      fmt::format("{} <{}> {}", Poco::DateTimeFormatter::format(Poco::Timestamp(), "%Y-%m-%dT%H:%M:%S.%iZ"),
                  kLabels[static_cast<size_t>(level)], message);
  std::replace_if(line.begin(), line.end(), [](unsigned char byte) { return byte < ' '; }, ' ');
  return line;
}
}  // namespace

void openLog(const ServerSettings& settings) {
  setLogLevel(parseLogLevel(settings.logger_level));
  to_console = settings.logger_console;
  if (settings.logger_log.empty()) return;
  try {
    Poco::File(Poco::Path(settings.logger_log).makeAbsolute().parent()).createDirectories();
    file = new Poco::FileChannel(settings.logger_log);
    file->setProperty("rotation", std::to_string(settings.logger_size));
    file->setProperty("archive", "number");
    file->setProperty("purgeCount", std::to_string(settings.logger_count));
    file->open();
  } catch (const Poco::Exception& error) {
    throw Error(ErrorCode::CANNOT_OPEN_FILE, "Cannot open the log {}: {}", settings.logger_log, error.displayText());
  }
}

LogLevel parseLogLevel(std::string_view name) {
  using enum LogLevel;
  constexpr std::pair<std::string_view, LogLevel> kNames[] = {{"none", None},       {"error", Error},
                                                              {"warning", Warning}, {"information", Information},
                                                              {"debug", Debug},     {"trace", Debug}};
  for (const auto& [known, level] : kNames) {
    if (known == name) return level;
  }
  throw stoa::Error(ErrorCode::INVALID_CONFIG_PARAMETER,
                    "logger.level is none, error, warning, information or debug, not '{}'", name);
}

void setLogLevel(LogLevel level) { current_level = level; }

bool isLogged(LogLevel level) { return level <= current_level.load(std::memory_order_relaxed); }

void writeLog(LogLevel level, std::string_view message) noexcept {
  if (!isLogged(level)) return;
  try {
    const std::string line = formatLine(level, message);
    if (to_console) std::fputs((line + "\n").c_str(), stderr);
    if (file) file->log(Poco::Message("", line, Poco::Message::PRIO_INFORMATION));
  } catch (const std::exception& error) {
    std::fprintf(stderr, "Cannot write to the log: %s\n", error.what());
  }
}
}  // namespace stoa
