// Reads times in a format of the user's choosing.
#pragma once
#include <optional>
#include "engine/functions/dates/time_format.h"

namespace stoa {
class TimeZone;

struct ParsedTime {
  Int64 unix_seconds;
  Int32 nanoseconds;
};

/// Nothing unless all of `text` fits the format and spells a real time. What the format leaves out is as at the start
/// of 1970 in `zone`. Throws only if the text names an unknown zone.
std::optional<ParsedTime> parseTime(std::string_view text, const TimeFormat& format, const TimeZone& zone);
}  // namespace stoa
