// The one exception type, and the check for broken invariants.
#pragma once
#include <fmt/core.h>
#include <exception>
#include <string>
#include <string_view>
#include "common/error_codes.h"

namespace stoa {
/// A failure that reaches the user: a code, the cause with its values, and a remedy where there is one.
class Error : public std::exception {
 public:
  template <class... Args>
  Error(ErrorCode code, fmt::format_string<Args...> format, Args&&... args)
      : Error(code, format, fmt::format_args(fmt::make_format_args(args...)), 0) {}

  /// Any exception as an Error.
  static Error from(const std::exception_ptr& exception);

  ErrorCode code() const { return code_; }
  const std::string& message() const { return message_; }
  const char* what() const noexcept override { return message_.c_str(); }
  /// As clients expect it: `Code: 60. DB::Exception: ... (UNKNOWN_TABLE)`.
  std::string displayText() const;

 private:
  Error(ErrorCode code, fmt::string_view format, fmt::format_args args, int /*formatted*/);
  ErrorCode code_;
  std::string message_;
};

std::string_view errorCodeName(ErrorCode code);

[[noreturn]] void failCheck(const char* condition, const char* file, int line);
}  // namespace stoa

/// For our own bugs, never for input. Fails the query with LOGICAL_ERROR and leaves the server running.
#define STOA_CHECK(condition) ((condition) ? void() : ::stoa::failCheck(#condition, __FILE_NAME__, __LINE__))
