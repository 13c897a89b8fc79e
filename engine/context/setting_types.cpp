#include "engine/context/setting_types.h"
#include <algorithm>
#include <array>
#include "common/error.h"
#include "common/text/ascii.h"
#include "common/text/escaping.h"
#include "common/text/scalar_parsing.h"
#include "common/text/text_cursor.h"
#include "common/time/time_zone.h"

namespace stoa::setting_types {
namespace {
constexpr std::array<std::string_view, 3> kDateTimeOutputs{"simple", "iso", "unix_timestamp"};
constexpr std::array<std::string_view, 3> kDateTimeInputs{"basic", "best_effort", "best_effort_us"};

[[noreturn]] void refuse(ErrorCode code, std::string_view name, std::string_view text, std::string_view wanted) {
  throw Error(code, "Setting {} takes {}, not {}", name, wanted, quoteExcerpt(text));
}

/// Removes a suffix such as Gi from `text`, and returns what it multiplies by.
UInt64 takeMultiplier(std::string_view& text) {
  const bool binary = text.ends_with('i');
  const size_t suffix_bytes = binary ? 2 : 1;
  if (text.size() <= suffix_bytes) return 1;
  const char letter = text[text.size() - suffix_bytes];
  const size_t index = std::string_view("KMGT").find(letter == 'k' ? 'K' : letter);
  if (index == std::string_view::npos) return 1;
  text.remove_suffix(suffix_bytes);
  UInt64 multiplier = 1;
  for (size_t power = 0; power <= index; ++power) multiplier *= binary ? 1024 : 1000;
  return multiplier;
}

double parseUpTo(double most, std::string_view name, std::string_view text, std::string_view wanted) {
  Float64 value = 0;
  if (!parseNumber(text, value)) refuse(ErrorCode::CANNOT_PARSE_NUMBER, name, text, wanted);
  if (!(value >= 0 && value <= most)) refuse(ErrorCode::BAD_ARGUMENTS, name, text, wanted);
  return value;
}

std::string parseChoice(std::string_view name, std::string_view text, std::initializer_list<std::string_view> choices) {
  std::string wanted;
  for (const std::string_view choice : choices) {
    if (text == choice) return std::string(text);
    wanted += (wanted.empty() ? "" : " or ") + quoteString(choice);
  }
  refuse(ErrorCode::BAD_ARGUMENTS, name, text, wanted);
}
}  // namespace

bool parseBool(std::string_view name, std::string_view text) {
  UInt8 value = 0;
  if (!stoa::parseBool(text, value)) refuse(ErrorCode::CANNOT_PARSE_BOOL, name, text, "0 or 1");
  return value != 0;
}

bool parseAutoBool(std::string_view name, std::string_view text) { return text != "auto" && parseBool(name, text); }

UInt64 parseUInt64(std::string_view name, std::string_view text) {
  std::string_view digits = text;
  const UInt64 multiplier = takeMultiplier(digits);
  UInt64 value = 0;
  if (!parseNumber(digits, value) || __builtin_mul_overflow(value, multiplier, &value)) {
    refuse(ErrorCode::CANNOT_PARSE_INPUT_ASSERTION_FAILED, name, text,
           "a whole number that is not negative, such as 500, 4G or 512Mi");
  }
  return value;
}

UInt64 parsePositive(std::string_view name, std::string_view text) {
  const UInt64 value = parseUInt64(name, text);
  if (value == 0) refuse(ErrorCode::BAD_ARGUMENTS, name, text, "a number above 0");
  return value;
}

UInt64 parseThreads(std::string_view name, std::string_view text) {
  return text == "auto" ? 0 : parseUInt64(name, text);
}

double parseSeconds(std::string_view name, std::string_view text) {
  return parseUpTo(4e9, name, text, "seconds from 0 to 4e9");  // Any more, and a clock in nanoseconds could overflow.
}

double parseRatio(std::string_view name, std::string_view text) {
  return parseUpTo(10, name, text, "a number from 0 to 10");
}

char parseChar(std::string_view name, std::string_view text) {
  if (text.size() != 1) refuse(ErrorCode::SIZE_OF_FIXED_STRING_DOESNT_MATCH, name, text, "one character of one byte");
  return text.front();
}

std::string parseString(std::string_view /*name*/, std::string_view text) { return std::string(text); }

std::string parseZone(std::string_view /*name*/, std::string_view text) {
  if (!text.empty()) TimeZone::byName(text);
  return std::string(text);
}

std::string parseSetMode(std::string_view name, std::string_view text) {
  return parseChoice(name, text, {"ALL", "DISTINCT", ""});
}

std::string parseTotalsMode(std::string_view name, std::string_view text) {
  return parseChoice(name, text,
                     {"before_having", "after_having_exclusive", "after_having_inclusive", "after_having_auto"});
}

std::string parseOverflowMode(std::string_view name, std::string_view text) {
  return parseChoice(name, text, {"throw", "break"});
}

std::string parseBlockMethod(std::string_view name, std::string_view text) {
  std::string method(text);
  for (char& letter : method) letter = toUpperAscii(letter);
  return parseChoice(name, method, {"LZ4", "LZ4HC", "ZSTD", "NONE"});
}

std::string parseMap(std::string_view name, std::string_view text) {
  mapEntries(name, text);
  return std::string(text);
}

std::vector<std::pair<std::string, std::string>> mapEntries(std::string_view name, std::string_view text) {
  TextCursor in(text);
  const auto require = [&](bool holds) {
    if (!holds) refuse(ErrorCode::BAD_ARGUMENTS, name, text, "a map of strings, such as {'key': 'value'}");
    in.skipSpaces();
  };
  const auto string = [&] {
    TextBuffer decoded;
    require(in.peek() == '\'' && !in.take(unquote(in.rest(), decoded)).empty());
    return std::string(decoded.view());
  };
  std::vector<std::pair<std::string, std::string>> entries;
  require(text.empty() || in.skip('{'));
  while (!text.empty() && !in.skip('}')) {
    require(entries.empty() || in.skip(','));
    std::string key = string();
    require(in.skip(':'));
    entries.emplace_back(std::move(key), string());
  }
  require(in.atEnd());
  return entries;
}

TextOptions::DateTimeOutput parseDateTimeOutputFormat(std::string_view name, std::string_view text) {
  for (size_t index = 0; index < kDateTimeOutputs.size(); ++index) {
    if (text == kDateTimeOutputs[index]) return static_cast<TextOptions::DateTimeOutput>(index);
  }
  refuse(ErrorCode::BAD_ARGUMENTS, name, text, "simple, iso or unix_timestamp");
}

TextOptions::DateTimeInput parseDateTimeInputFormat(std::string_view name, std::string_view text) {
  const auto* const found = std::find(kDateTimeInputs.begin(), kDateTimeInputs.end(), text);
  if (found == kDateTimeInputs.end())
    refuse(ErrorCode::BAD_ARGUMENTS, name, text, "basic, best_effort or best_effort_us");
  return static_cast<TextOptions::DateTimeInput>(found - kDateTimeInputs.begin());
}

std::string print(bool value) { return value ? "1" : "0"; }
std::string print(UInt64 value) { return std::to_string(value); }
std::string print(double value) { return fmt::format("{}", value); }
std::string print(char value) { return {value}; }
std::string print(const std::string& value) { return value; }
std::string print(TextOptions::DateTimeOutput value) {
  return std::string(kDateTimeOutputs[static_cast<size_t>(value)]);
}
std::string print(TextOptions::DateTimeInput value) { return std::string(kDateTimeInputs[static_cast<size_t>(value)]); }
}  // namespace stoa::setting_types
