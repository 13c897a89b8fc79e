#include "engine/formats/input/text/nested_digits.h"
#include <algorithm>
#include "engine/formats/input/text/spelling.h"

namespace stoa {
namespace {
bool startsWithAny(std::string_view text, std::string_view bytes) {
  return text.substr(0, 1).find_first_of(bytes) == 0;
}

void skipAll(std::string_view& text, std::string_view bytes) {
  text.remove_prefix(std::min(text.find_first_not_of(bytes), text.size()));
}

/// Without its quotes. Takes at least one byte of a text that has any.
std::string_view takeScalar(std::string_view& text) {
  if (text.empty()) return {};
  const bool is_quoted = text[0] == '\'' || text[0] == '"';
  size_t end = is_quoted ? 1 : std::min(text.find_first_of(" ,:])}", 1), text.size());
  while (is_quoted && end < text.size() && text[end] != text[0]) end += text[end] == '\\' ? 2 : 1;
  const std::string_view scalar = text.substr(is_quoted, end - is_quoted);
  text.remove_prefix(std::min(end + is_quoted, text.size()));
  return scalar;
}

bool takeValue(std::string_view& text, const DataType& type) {
  constexpr std::string_view kBetween = " \t\r\n,:";
  skipAll(text, kBetween);
  if (!type.isNested() || !startsWithAny(text, "[({") || type.children().empty()) {
    const std::string_view scalar = takeScalar(text);
    return !type.isNested() && holdsExactDigits(type) && losesDigits(scalar, type);
  }
  const bool has_names = type.id() == TypeId::Tuple && text[0] == '{';
  const std::span<const DataType> types = (type.id() == TypeId::Map ? type.children()[0] : type).children();
  text.remove_prefix(1);
  for (size_t count = 0;; ++count) {
    skipAll(text, kBetween);
    if (text.empty() || startsWithAny(text, "])}")) break;
    const auto names = type.fieldNames();
    const size_t field = has_names ? std::ranges::find(names, takeScalar(text)) - names.begin() : count;
    if (takeValue(text, types[field % types.size()])) return true;
  }
  text.remove_prefix(std::min<size_t>(1, text.size()));
  return false;
}
}  // namespace

bool holdsExactDigits(const DataType& type) {
  return type.isDecimal() || type.id() == TypeId::DateTime64 || std::ranges::any_of(type.children(), holdsExactDigits);
}

bool roundsAnElement(std::string_view text, const DataType& type) {
  return holdsExactDigits(type) && takeValue(text, type);
}
}  // namespace stoa
