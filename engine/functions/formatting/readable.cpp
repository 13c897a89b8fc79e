// Sizes, counts and durations for people, and back.
#include <cmath>
#include "common/text/escaping.h"
#include "common/text/quantities.h"
#include "common/text/scalar_parsing.h"
#include "common/text/scalar_writing.h"
#include "engine/functions/families.h"
#include "engine/functions/function_registry.h"
#include "engine/functions/vectorize.h"

namespace stoa {
namespace {
using Text = std::string_view;

Signature inUnits(std::string (*format)(double, int)) {
  const auto body = [format](Float64 amount, UInt64 digits, std::string& out) {
    constexpr UInt64 kMaxDigits = 100;
    if (digits > kMaxDigits)
      throw Error(ErrorCode::ARGUMENT_OUT_OF_BOUND, "At most {} digits can follow the point", kMaxDigits);
    out = format(amount, static_cast<int>(digits));
  };
  return vectorize(body).withDefault(Value(2));
}

/// The bytes of a size such as 1.5 KiB, or why it is none.
std::variant<UInt64, ErrorCode> parseSize(Text text) {
  const Text unit = text.substr(text.find_last_of("0123456789. ") + 1);
  const Text number = text.substr(0, text.substr(0, text.size() - unit.size()).find_last_not_of(' ') + 1);
  Float64 amount = 0;
  if (!parseNumber(number, amount)) return ErrorCode::CANNOT_PARSE_NUMBER;
  TextCursor letters(unit);
  if (const size_t power = Text("kmgtpe").find(toLowerAscii(letters.peek())); power != Text::npos) {
    letters.take(1);
    amount *= std::pow(letters.skipWord("i") ? 1024 : 1000, power + 1);
  }
  if (!equalsIgnoringCase(letters.rest(), "b")) return ErrorCode::CANNOT_PARSE_TEXT;
  if (amount >= 0 && amount < 0x1p64) return static_cast<UInt64>(std::ceil(amount));
  return ErrorCode::BAD_ARGUMENTS;
}

std::optional<UInt64> sizeOrNull(Text text) noexcept {
  const auto parsed = parseSize(text);
  const UInt64* bytes = std::get_if<UInt64>(&parsed);
  return bytes ? std::optional(*bytes) : std::nullopt;
}

UInt64 sizeOrFail(Text text) {
  if (const std::optional<UInt64> bytes = sizeOrNull(text)) return *bytes;
  throw Error(std::get<ErrorCode>(parseSize(text)), "{} is not a size from 0 B up to 16 EiB, such as '1.5 MiB'",
              quoteExcerpt(text));
}

constexpr Int64 kSecond = 1'000'000'000;
constexpr Int64 kDay = 86400 * kSecond;

struct DurationUnit {
  Text plural;
  Int64 nanoseconds;
  Text short_names[4];

  Text singular() const { return plural.substr(0, plural.size() - 1); }
  Float64 seconds() const { return static_cast<Float64>(nanoseconds) / kSecond; }
};
constexpr DurationUnit kDurationUnits[] = {
    {"years", 365 * kDay, {"yr", "y"}},
    {"months", 61 * kDay / 2, {"mo"}},
    {"weeks", 7 * kDay, {"w"}},
    {"days", kDay, {"d"}},
    {"hours", 3600 * kSecond, {"hr", "h"}},
    {"minutes", 60 * kSecond, {"min", "m"}},
    {"seconds", kSecond, {"sec", "s"}},
    {"milliseconds", 1'000'000, {"millisec", "ms"}},
    {"microseconds", 1000, {"microsec", "us", "\u03BCs", "\u00B5s"}},
    {"nanoseconds", 1, {"nanosec", "ns"}},
};

bool isWritten(const DurationUnit& unit) { return unit.plural != "weeks"; }

const DurationUnit* writtenUnit(Text plural) {
  const DurationUnit* unit = std::ranges::find(kDurationUnits, plural, &DurationUnit::plural);
  if (unit != std::end(kDurationUnits) && isWritten(*unit)) return unit;
  throw Error(ErrorCode::BAD_ARGUMENTS, "{} is not one of the units from 'nanoseconds' to 'years'",
              quoteExcerpt(plural));
}

/// Such as "1 hour" and "5 minutes".
std::vector<std::string> partsOfDuration(Float64 seconds, std::span<const DurationUnit> units) {
  if (seconds + 1 == seconds)
    return {fmt::format("{} {}", formatNumber(std::floor(seconds / units[0].seconds())), units[0].plural)};
  const Float64 whole = std::floor(seconds);
  Int128 rest = static_cast<Int128>(whole) * kSecond + std::llround((seconds - whole) * kSecond) % kSecond;
  std::vector<std::string> parts;
  for (const DurationUnit& unit : units) {
    if (!isWritten(unit)) continue;
    const auto count = static_cast<Float64>(rest / unit.nanoseconds);  // NOLINT(bugprone-integer-division)
    rest %= unit.nanoseconds;
    const bool shows_zero = unit.nanoseconds == kSecond || (unit.nanoseconds < kSecond && &unit == &units.back());
    if (count > 0 || (shows_zero && parts.empty()))
      parts.push_back(fmt::format("{} {}", formatNumber(count), count == 1 ? unit.singular() : unit.plural));
  }
  return parts;
}

void formatDuration(Float64 seconds, Text largest_name, Text smallest_name, std::string& out) {
  const DurationUnit* largest = writtenUnit(largest_name.empty() ? "years" : largest_name);
  if (smallest_name.empty()) smallest_name = largest->nanoseconds < kSecond ? "nanoseconds" : "seconds";
  const DurationUnit* smallest = writtenUnit(smallest_name);
  if (smallest < largest)
    throw Error(ErrorCode::BAD_ARGUMENTS, "The smallest unit, {}, is larger than the largest", smallest_name);
  if (!std::isfinite(seconds)) {
    out = formatNumber(seconds);
    return;
  }
  if (seconds < 0) out += '-';
  const std::vector<std::string> parts = partsOfDuration(std::abs(seconds), {largest, smallest + 1});
  for (size_t i = 0; i < parts.size(); ++i) out += (i == 0 ? "" : i + 1 == parts.size() ? " and " : ", ") + parts[i];
}

Float64 parseDuration(Text duration) {
  const auto is_separator = [](char byte) { return Text(" ;-+,:").find(byte) != Text::npos; };
  TextCursor text(duration);
  Float64 seconds = 0;
  text.skipSpaces();
  do {
    const Text number = text.takeWhile([](char byte) { return isAsciiDigit(byte) || byte == '.'; });
    text.skipSpaces();
    const Text name = text.takeWhile([](char byte) { return isAsciiLetter(byte) || !isAscii(byte); });
    const DurationUnit* unit = std::ranges::find_if(kDurationUnits, [&](const DurationUnit& known) {
      return name == known.plural || name == known.singular() || std::ranges::count(known.short_names, name) > 0;
    });
    Float64 count = 0;
    if (!parseNumber(number, count) || name.empty() || unit == std::end(kDurationUnits))
      throw Error(ErrorCode::BAD_ARGUMENTS, "{} is not a duration such as '1h 30min'", quoteExcerpt(duration));
    seconds += count * unit->seconds();
    text.takeWhile(is_separator);
  } while (!text.atEnd());
  return seconds;
}

void drawBar(Float64 value, Float64 low, Float64 high, Float64 full_width, std::string& out) {
  constexpr Float64 kMaxWidth = 1000;
  constexpr Text kEighths[] = {"", "▏", "▎", "▍", "▌", "▋", "▊", "▉"};
  if (std::isnan(full_width) || full_width < 1 || full_width > kMaxWidth)
    throw Error(ErrorCode::ARGUMENT_OUT_OF_BOUND, "The width of a bar must be from 1 to {}", kMaxWidth);
  if (std::isnan(low) || std::isnan(high)) return;
  const Float64 width = value <= low ? 0 : value >= high ? full_width : (value - low) / (high - low) * full_width;
  const auto eighths = std::isfinite(width) ? static_cast<size_t>(width * 8) : 0;
  for (size_t drawn = 0; drawn < eighths / 8; ++drawn) out += "█";
  out += kEighths[eighths % 8];
}
}  // namespace

void registerReadable(FunctionRegistry& registry) {
  registry.add("formatReadableSize", "A number of bytes in KiB, MiB and so on.", inUnits(readableSize))
      .alias("FORMAT_BYTES")
      .anyCase();
  registry.add("formatReadableDecimalSize", "A number of bytes in KB, MB and so on.", inUnits(readableDecimalSize));
  registry.add("formatReadableQuantity", "A number in thousands, millions and so on.", inUnits(readableQuantity));
  registry.add("parseReadableSize", "The bytes of a size such as '1.5 MiB' or '2 GB'.", vectorize<sizeOrFail>());
  registry.add("parseReadableSizeOrNull", "parseReadableSize, or NULL if it fails.", vectorize<sizeOrNull>());
  registry.add("parseReadableSizeOrZero", "parseReadableSize, or 0 if it fails.",
               vectorize([](Text text) noexcept { return sizeOrNull(text).value_or(0); }));
  registry.add("formatReadableTimeDelta", "Seconds in words, optionally from a largest unit down to a smallest.",
               vectorize<formatDuration>().withDefault(Value("")).withDefault(Value("")));
  registry.add("parseTimeDelta", "The seconds of a duration such as '1h 30min'.", vectorize<parseDuration>());
  registry.add("bar", "A bar that shows where a value lies between two bounds, at most 80 or so many columns wide.",
               vectorize<drawBar>().withDefault(Value(80)));
}
}  // namespace stoa
