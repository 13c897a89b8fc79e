// The details follow ClickHouse's output.
#include "engine/formats/output/cell_text.h"

#include <cmath>
#include "common/text/quantities.h"
#include "common/text/text_cursor.h"
#include "common/text/utf8.h"
#include "common/types/value.h"

namespace stoa {
namespace {
std::string withPictures(std::string_view text, std::string_view kept) {
  std::string visible;
  for (const char c : text) {
    if ((static_cast<UInt8>(c) >= ' ' && c != '\x7F') || kept.find(c) != std::string_view::npos) {
      visible += c;
    } else {
      visible += "\xE2\x90";  // The pictures start at U+2400.
      visible += static_cast<char>(0x80 + (c == '\x7F' ? 0x21 : c));
    }
  }
  return visible;
}

/// A terminal also obeys U+0080 to U+009F, and may take an ill-formed byte for one of them.
std::string withoutHighControls(std::string_view text) {
  std::string safe;
  while (!text.empty()) {
    const size_t length = validUtf8Length(text);
    const bool is_harmless = length == 1 || (length > 1 && decodeUtf8(text.substr(0, length)) >= 0xA0);
    safe += is_harmless ? text.substr(0, length) : "\uFFFD";
    text.remove_prefix(std::max<size_t>(length, 1));
  }
  return safe;
}

std::string colored(int code, std::string_view text) { return fmt::format("\033[{}m{}\033[0m", code, text); }
constexpr int kBold = 1;
constexpr int kUnderlined = 4;
constexpr int kGrey = 90;

std::string underlineThousands(std::string_view number) {
  TextCursor text(number);
  std::string result = text.skip('-') ? "-" : "";
  const std::string_view digits = text.takeWhile(isAsciiDigit);
  if (digits.size() <= 4) return std::string(number);
  for (size_t index = 0; index < digits.size(); ++index) {
    const size_t following = digits.size() - index - 1;
    const std::string_view digit = digits.substr(index, 1);
    result += following > 0 && following % 3 == 0 ? colored(kUnderlined, digit) : digit;
  }
  return result.append(text.rest());
}
}  // namespace

bool alignsRight(const DataType& type) {
  return (type.isNumber() && type.id() != TypeId::Bool) || type.isDecimal() || type.isDateOrTime() ||
         type.id() == TypeId::Interval;
}

std::string visibleValue(std::string_view text, bool pass_escapes) {
  return pass_escapes ? withPictures(text, "\t\033\n") : withPictures(withoutHighControls(text), "\t\n");
}

std::string visibleName(std::string_view text, bool pass_escapes) {
  return pass_escapes ? withPictures(text, "\t\033") : withPictures(withoutHighControls(text), "\t");
}

std::string largeNumberTip(const DataType& type, const Vector& column, size_t row) {
  if (!(type.isNumber() || type.isDecimal()) || column.isNull(row)) return "";
  const auto value = column.valueAt(row).as<Float64>() / static_cast<Float64>(powerOfTen(type.scale()));
  const bool like_hash = std::abs(value) >= 1e18 && std::abs(value) < 2e19;
  return std::isfinite(value) && std::abs(value) > 1e6 && !like_hash ? " -- " + readableQuantity(value) : "";
}

std::string Highlighter::bold(std::string_view text) const {
  return enabled ? colored(kBold, text) : std::string(text);
}

std::string Highlighter::grey(std::string_view text) const {
  return enabled && !text.empty() ? colored(kGrey, text) : std::string(text);
}

std::string Highlighter::value(const DataType& type, std::string_view text) const {
  if (enabled && (type.isNumber() || type.isDecimal())) return underlineThousands(text);
  if (!enabled || !text.ends_with(' ')) return std::string(text);
  const size_t spaces = text.find_last_not_of(' ') + 1;
  return fmt::format("{}\033[31m{}", text.substr(0, spaces), colored(kUnderlined, text.substr(spaces)));
}
}  // namespace stoa
