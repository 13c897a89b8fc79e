// Finds units by name.
#include "engine/functions/dates/time_unit.h"

#include "common/text/ascii.h"
#include "common/text/escaping.h"

namespace stoa {
const TimeUnit& TimeUnit::byName(std::string_view name) {
  const auto matches = [&](std::string_view other) { return equalsIgnoringCase(name, other); };
  for (const TimeUnit& unit : kTimeUnits) {
    if (matches(unit.name) || matches(std::string(unit.name) + 's') ||
        std::any_of(unit.short_names.begin(), unit.short_names.end(), matches)) {
      return unit;
    }
  }
  throw Error(ErrorCode::BAD_ARGUMENTS,
              "{} is not one of the units second, minute, hour, day, week, month, quarter and year",
              quoteExcerpt(name));
}
}  // namespace stoa
