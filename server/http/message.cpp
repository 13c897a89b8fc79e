#include "server/http/message.h"
#include <charconv>
#include "common/text/ascii.h"

namespace stoa {
namespace {
std::optional<std::string_view> lastValue(const NamedValues& values, std::string_view name) {
  for (auto item = values.rbegin(); item != values.rend(); ++item) {
    if (item->first == name) return item->second;
  }
  return std::nullopt;
}

std::string_view reasonOf(unsigned status) {
  constexpr std::pair<unsigned, std::string_view> kReasons[] = {{200, "OK"},
                                                                {302, "Found"},
                                                                {400, "Bad Request"},
                                                                {401, "Unauthorized"},
                                                                {403, "Forbidden"},
                                                                {404, "Not Found"},
                                                                {405, "Method Not Allowed"},
                                                                {408, "Request Timeout"},
                                                                {413, "Content Too Large"},
                                                                {414, "URI Too Long"},
                                                                {415, "Unsupported Media Type"},
                                                                {431, "Request Header Fields Too Large"},
                                                                {501, "Not Implemented"},
                                                                {503, "Service Unavailable"}};
  for (const auto& [known, reason] : kReasons) {
    if (known == status) return reason;
  }
  return "Internal Server Error";
}

std::string decodeUrlPart(std::string_view text) {
  std::string decoded;
  decoded.reserve(text.size());
  for (size_t at = 0; at < text.size(); ++at) {
    if (text[at] != '%') {
      decoded += text[at] == '+' ? ' ' : text[at];
      continue;
    }
    const std::string_view digits = text.substr(at + 1, 2);
    unsigned char byte = 0;
    if (std::from_chars(digits.data(), digits.data() + digits.size(), byte, 16).ptr - digits.data() != 2) {
      // Not quoted, as it may be part of a password.
      throw HttpError(400, {ErrorCode::BAD_REQUEST_PARAMETER, "The URL has a broken escape. Write % as %25"});
    }
    decoded += static_cast<char>(byte);
    at += 2;
  }
  return decoded;
}

/// Removes the text up to and including the first `separator`, and returns what stood before that.
std::string_view takeUntil(char separator, std::string_view& text) {
  const std::string_view taken = text.substr(0, text.find(separator));
  text.remove_prefix(std::min(text.size(), taken.size() + 1));
  return taken;
}
}  // namespace

std::optional<std::string_view> RequestHead::parameter(std::string_view name) const {
  return lastValue(parameters, name);
}

std::optional<std::string_view> RequestHead::field(std::string_view lower_case_name) const {
  return lastValue(fields, lower_case_name);
}

std::string formatStatusLine(unsigned status) { return fmt::format("HTTP/1.1 {} {}\r\n", status, reasonOf(status)); }

void appendField(std::string_view name, std::string_view value, std::string& out) {
  out.append(name).append(": ");
  for (const char byte : value) out += static_cast<unsigned char>(byte) < ' ' || byte == '\x7f' ? ' ' : byte;
  out += "\r\n";
}

void parseTarget(std::string_view target, size_t max_parameters, RequestHead& head) {
  head.path = takeUntil('?', target);
  while (!target.empty()) {
    std::string_view value = takeUntil('&', target);
    const std::string_view name = takeUntil('=', value);
    if (name.empty()) continue;
    if (head.parameters.size() == max_parameters) {
      throw HttpError(414, {ErrorCode::BAD_REQUEST_PARAMETER, "The URL has more than {} parameters (http_max_fields)",
                            max_parameters});
    }
    head.parameters.emplace_back(decodeUrlPart(name), decodeUrlPart(value));
  }
}

std::string toLowerCase(std::string_view text) {
  std::string lower(text);
  for (char& letter : lower) letter = toLowerAscii(letter);
  return lower;
}
}  // namespace stoa
