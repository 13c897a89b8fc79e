// The server's log: standard error and a rotating file. One for the process, and thread-safe.
#pragma once
#include <cstdint>
#include <string_view>

namespace stoa {
struct ServerSettings;

enum class LogLevel : uint8_t { None, Error, Warning, Information, Debug };

/// Call it before any other thread logs. Until then, messages go to standard error.
void openLog(const ServerSettings& settings);
/// Throws INVALID_CONFIG_PARAMETER.
LogLevel parseLogLevel(std::string_view name);
void setLogLevel(LogLevel level);

bool isLogged(LogLevel level);
/// Writes one line, whatever the message holds. A log that cannot be written is no reason to fail.
void writeLog(LogLevel level, std::string_view message) noexcept;
}  // namespace stoa
