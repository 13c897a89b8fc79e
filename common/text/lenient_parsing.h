// The forgiving readers behind SQL's conversions. Imports use the strict ones of scalar_parsing.h.
#pragma once
#include <optional>
#include "common/time/instant.h"

namespace stoa {
class TimeZone;

/// Digits with an optional sign, modulo 2^64.
std::optional<UInt64> parseWrappedInteger(std::string_view text, bool allow_minus);

/// A date with the year first, perhaps followed by a time, which is dropped. February 30 runs over into March, and a
/// month or day that no calendar has gives `zero`.
std::optional<Int32> parseLenientDay(std::string_view text, Int32 zero = 0);

/// A timestamp of five digits or more, or a date of ten characters and perhaps hh:mm:ss, read as parseLenientDay()
/// does. Only a `precise` time may have a fraction.
std::optional<Instant> parseBasicTime(std::string_view text, const TimeZone& zone, bool precise);

/// A Unix time from ISO 8601, RFC 2822, a timestamp, 05/03/2024 (day first, unless `month_first`), 5 Mar 2024 6:07 PM
/// and their like. Without an offset the time is `zone`'s. The year must be given. 25:00 runs over into the next
/// day, unless `checks_clock`.
std::optional<Instant> parseBestEffortTime(std::string_view text, const TimeZone& zone, bool month_first = false,
                                           bool checks_clock = false);
}  // namespace stoa
