// Finds units by name.
#include "common/time/time_unit.h"

#include "common/error.h"
#include "common/text/ascii.h"
#include "common/text/escaping.h"

namespace stoa {
const TimeUnit& TimeUnit::of(IntervalUnit id) { return kTimeUnits[static_cast<size_t>(id)]; }

const TimeUnit* TimeUnit::find(std::string_view name) {
  if (name.empty()) return nullptr;
  const std::string_view singular = toLowerAscii(name.back()) == 's' ? name.substr(0, name.size() - 1) : name;
  const auto matches = [&](std::string_view other) { return equalsIgnoringCase(name, other); };
  for (const TimeUnit& unit : kTimeUnits) {
    if (equalsIgnoringCase(singular, unit.name()) || std::ranges::any_of(unit.short_names, matches)) return &unit;
  }
  return nullptr;
}

const TimeUnit& TimeUnit::byName(std::string_view name) {
  if (const TimeUnit* unit = find(name)) return *unit;
  throw Error(ErrorCode::BAD_ARGUMENTS, "{} is not a unit of time, from 'nanosecond' to 'year'", quoteExcerpt(name));
}
}  // namespace stoa
