#include "server/api/error_trailer.h"
#include <charconv>

namespace stoa {
namespace {
constexpr std::string_view kMark = "\r\n__exception__\r\n";
}  // namespace

std::string errorTrailerStart(std::string_view tag) { return fmt::format("{}{}\r\n", kMark, tag); }

std::string formatErrorTrailer(const Error& error, std::string_view tag) {
  const std::string text = error.displayText() + "\n";
  return fmt::format("{}{}{} {}{}", errorTrailerStart(tag), text, text.size(), tag, kMark);
}

std::optional<Error> parseErrorText(std::string_view text) {
  constexpr std::string_view kStart = "Code: ";
  constexpr std::string_view kBeforeMessage = ". DB::Exception: ";
  const size_t before_message = text.find(kBeforeMessage);
  if (!text.starts_with(kStart) || before_message == std::string_view::npos) return std::nullopt;
  int code = 0;
  if (std::from_chars(text.data() + kStart.size(), text.data() + before_message, code).ec != std::errc())
    return std::nullopt;
  text.remove_prefix(before_message + kBeforeMessage.size());
  return Error(static_cast<ErrorCode>(code), "{}", text.substr(0, text.rfind(" (")));
}
}  // namespace stoa
