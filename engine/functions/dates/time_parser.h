// Reads times in a format of the user's choosing.
#pragma once
#include <optional>
#include "common/time/instant.h"
#include "engine/functions/dates/time_format.h"

namespace stoa {
class TimeZone;

/// Nothing unless all of `text` fits the format and spells a real time. What the format leaves out is as at the start
/// of 1970 in `zone`. Throws only if the text names an unknown zone.
std::optional<Instant> parseTime(std::string_view text, const TimeFormat& format, const TimeZone& zone);
}  // namespace stoa
