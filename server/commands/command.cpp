#include "server/commands/command.h"
#include <charconv>
#include <cmath>
#include "common/error.h"

namespace stoa {
std::optional<std::string> Arguments::text(std::string_view name) const {
  const auto found = values_.find(name);
  if (found == values_.end() || found->second.empty()) return std::nullopt;
  return found->second.back();
}

std::optional<double> Arguments::number(std::string_view name) const {
  const std::optional<std::string> given = text(name);
  if (!given) return std::nullopt;
  double value = 0;
  const char* end = given->data() + given->size();
  const auto [stop, failure] = std::from_chars(given->data(), end, value);
  if (failure != std::errc() || stop != end || !std::isfinite(value)) {
    throw Error(ErrorCode::BAD_ARGUMENTS, "{} takes a number, not '{}'", name, *given);
  }
  return value;
}

std::vector<std::string> Arguments::all(std::string_view name) const {
  const auto found = values_.find(name);
  return found == values_.end() ? std::vector<std::string>() : found->second;
}
}  // namespace stoa
