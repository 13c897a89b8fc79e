// Dates and times from text: parseDateTime with its kin, timestamp, and Modified Julian Days.
#include "common/text/escaping.h"
#include "common/text/scalar_parsing.h"
#include "common/text/scalar_writing.h"
#include "engine/functions/casts/conversion.h"
#include "engine/functions/dates/time_argument.h"
#include "engine/functions/dates/time_parser.h"
#include "engine/functions/dates/zoned_functions.h"
#include "engine/functions/vectorize.h"

namespace stoa {
namespace {
/// One of the four functions that have OrNull and OrZero forms.
struct Parser {
  std::string_view name;
  std::string_view help;
  TimeFormat (*split)(std::string_view);
  std::string_view default_format;
  bool is_wide;
};

constexpr std::string_view kJodaDefault = "yyyy-MM-dd HH:mm:ss";
constexpr Parser kParsers[] = {
    {"parseDateTime", "The DateTime that a string spells in a format of formatDateTime.", splitMySqlFormat, "%F %T",
     false},
    {"parseDateTime64", "The DateTime64 that a string spells in a format of formatDateTime.", splitMySqlFormat,
     "%F %T.%f", true},
    {"parseDateTimeInJodaSyntax", "The DateTime that a string spells in a format of Joda-Time.", splitJodaFormat,
     kJodaDefault, false},
    {"parseDateTime64InJodaSyntax", "The DateTime64 that a string spells in a format of Joda-Time.", splitJodaFormat,
     kJodaDefault, true}};

/// The type always names its zone. A Joda format says how many digits it has.
DataType parsedType(const Call& call, const Parser& parser, const TimeFormat& format) {
  DataType time = DataType::dateTime(readingZone(dateTimeInZone(call, 2), call.context()).name());
  if (!parser.is_wide) return time;
  if (parser.split == splitMySqlFormat) return withScale(time, 6);
  const auto fraction = std::ranges::find(format, TimeField::Fraction, &FormatPiece::field);
  return withScale(time, fraction == format.end() ? 0 : static_cast<Int64>(fraction->width));
}

/// Nothing if the type cannot hold the time.
std::optional<Int64> valueOf(const Instant& time, const TimeArgument& type) {
  if (!type.isWide() && time.seconds != clampToDateTime(time.seconds)) return std::nullopt;
  return time.ticks(type.scale);
}

BoundFunction bindParse(Call& call, const Parser& parser, bool or_null) {
  call.expectCount(1, 3);
  call.expectTypes(call.type(0).isString(), "a String, a format and a time zone");
  const std::string pattern(call.size() > 1 ? call.constantString(1) : parser.default_format);
  const TimeFormat format = parser.split(pattern);
  const auto has = [&](TimeField field) { return std::ranges::count(format, field, &FormatPiece::field) > 0; };
  if (has(TimeField::Quarter)) throw Error(ErrorCode::NOT_IMPLEMENTED, "Reading a quarter, %Q, is not implemented");
  const DataType type = parsedType(call, parser, format);
  const TimeArgument result(type, readingZone(type, call.context()));
  const auto kernel = [=](Vectors in, size_t rows) {
    const Reader<std::string_view> texts(in[0]);
    Buffer<Int64> values(rows);
    Buffer<UInt8> failed(rows);
    for (size_t row = 0; row < rows; ++row) {
      const std::optional<Instant> time = parseTime(texts[row], format, *result.zone);
      const std::optional<Int64> value = time ? valueOf(*time, result) : std::nullopt;
      if (!value && !or_null) {
        throw Error(ErrorCode::CANNOT_PARSE_DATETIME, "{} is no {} in the format {}", quoteExcerpt(texts[row]),
                    type.name(), quoteExcerpt(pattern));
      }
      values[row] = value.value_or(0);
      failed[row] = !value;
    }
    return narrowTo(type.physical(), std::move(values)).withNulls(or_null ? Vector::flat(std::move(failed)) : Vector());
  };
  return {type.withNullable(or_null), kernel, !or_null || has(TimeField::ZoneName)};
}

/// The microseconds of [-]hhh:mm:ss[.fraction].
Int64 parseDuration(std::string_view whole) {
  TextCursor text(whole);
  const Int64 sign = text.skip('-') ? -1 : 1;
  Int32 hours = 0;
  const bool has_hours = text.takeNumber(1, 3, hours);
  static const TimeFormat kRest = splitMySqlFormat(":%i:%S");
  static const TimeFormat kRestWithFraction = splitMySqlFormat(":%i:%S.%f");
  const bool has_fraction = whole.find('.') != std::string_view::npos;
  const auto rest = parseTime(text.rest(), has_fraction ? kRestWithFraction : kRest, TimeZone::utc());
  if (!has_hours || !rest)
    throw Error(ErrorCode::CANNOT_PARSE_DATETIME, "{} is no time such as 12:30:00", quoteExcerpt(whole));
  return sign * ((Int64{hours} * kSecondsPerHour + rest->seconds) * 1000000 + rest->nanoseconds / 1000);
}

Binding bindTimestamp(Call& call) {
  call.expectCount(1, 2);
  call.expectTypes(call.type(0).isStringOrFixedString() && call.type(call.size() - 1).isStringOrFixedString(),
                   "one or two strings");
  call.convert(0, DataType::dateTime64(6));
  if (call.size() == 1) return call[0];
  const auto add = [](Int64 time, std::string_view duration) {
    return checkedTicks(Int128{time} + parseDuration(duration));
  };
  return BoundFunction{call.type(0), kernelOf(add), true};
}

constexpr Int32 kFirstJulianDay = dayOf({1858, 11, 17});

std::optional<Int32> toJulianDayOrNull(std::string_view text) noexcept {
  Int32 day = 0;
  return parseDay(text, day) ? std::optional(day - kFirstJulianDay) : std::nullopt;
}

Int32 toJulianDay(std::string_view text) {
  if (const std::optional<Int32> day = toJulianDayOrNull(text)) return *day;
  throw Error(ErrorCode::CANNOT_PARSE_DATE, "{} is no date such as 2024-02-29", quoteExcerpt(text));
}

BoundFunction fromJulianDay(Call& call, bool or_null) {
  call.expectCount(1);
  call.expectTypes(call.type(0).isInteger(), "an integer");
  call.convert(0, TypeId::Int64);
  const auto kernel = [or_null](Vectors in, size_t rows) {
    StringBuilder texts(rows);
    Buffer<UInt8> outside(rows);
    for (size_t row = 0; row < rows; ++row) {
      const Int64 julian = in[0].data<Int64>()[row];
      outside[row] = julian < kMinDate32 - kFirstJulianDay || julian > kMaxDate32 - kFirstJulianDay;
      if (outside[row] && !or_null) {
        throw Error(ErrorCode::CANNOT_FORMAT_DATETIME, "The Modified Julian Day {} is not in the years 0 to 9999",
                    julian);
      }
      const Int32 day = outside[row] ? 0 : static_cast<Int32>(julian) + kFirstJulianDay;
      texts.appendWith(kMaxScalarBytes, [day](char* out) { return writeDate(day, out) - out; });
    }
    return std::move(texts).finish().withNulls(or_null ? Vector::flat(std::move(outside)) : Vector());
  };
  return {DataType(TypeId::String).withNullable(or_null), kernel, !or_null};
}
}  // namespace

void registerDateParsing(FunctionRegistry& registry) {
  for (const Parser& parser : kParsers) {
    FunctionEntry& plain =
        registry.add(parser.name, parser.help, [&parser](Call& call) { return bindParse(call, parser, false); });
    FunctionEntry& or_null =
        registry.add(fmt::format("{}OrNull", parser.name),
                     fmt::format("{}, or NULL if the string does not fit the format.", parser.name),
                     [&parser](Call& call) { return bindParse(call, parser, true); });
    registry.add(fmt::format("{}OrZero", parser.name),
                 fmt::format("{}, or zero if the string does not fit the format.", parser.name),
                 [&parser](Call& call) { return zeroForNull(bindParse(call, parser, true)); });
    if (parser.name != "parseDateTime") continue;
    plain.alias("TO_UNIXTIME").anyCase();
    or_null.alias("str_to_date").anyCase();
  }
  addZoned(registry, "timestamp", "The DateTime64(6) that a string spells, plus a time such as '12:30:00'.",
           bindTimestamp)
      .anyCase();
  registry.add("toModifiedJulianDay", "The days from 1858-11-17 to a date given as text.", vectorize<toJulianDay>());
  registry.add("toModifiedJulianDayOrNull", "toModifiedJulianDay, or NULL if the text is no date.",
               vectorize<toJulianDayOrNull>());
  registry.add("fromModifiedJulianDay", "The text of the date this many days after 1858-11-17.",
               [](Call& call) { return fromJulianDay(call, false); });
  registry.add("fromModifiedJulianDayOrNull", "fromModifiedJulianDay, or NULL beyond the years 0 to 9999.",
               [](Call& call) { return fromJulianDay(call, true); });
}
}  // namespace stoa
