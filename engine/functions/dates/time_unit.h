// The units in which date functions round, add and count.
#pragma once
#include <array>
#include "common/time/calendar.h"

namespace stoa {
/// A multiple of one of three bases, since days differ in seconds and months in days.
struct TimeUnit {
  enum class Base : UInt8 { Second, Day, Month };

  /// Singular, plural or short, in any case. Throws BAD_ARGUMENTS.
  static const TimeUnit& byName(std::string_view name);

  std::string_view name;  ///< As it stands in function names.
  Base base;
  Int32 length;
  std::array<std::string_view, 2> short_names;
};

constexpr std::array<TimeUnit, 8> kTimeUnits = {{
    {"Second", TimeUnit::Base::Second, 1, {"ss", "s"}},
    {"Minute", TimeUnit::Base::Second, kSecondsPerMinute, {"mi", "n"}},
    {"Hour", TimeUnit::Base::Second, kSecondsPerHour, {"hh", "h"}},
    {"Day", TimeUnit::Base::Day, 1, {"dd", "d"}},
    {"Week", TimeUnit::Base::Day, 7, {"wk", "ww"}},
    {"Month", TimeUnit::Base::Month, 1, {"mm", "m"}},
    {"Quarter", TimeUnit::Base::Month, 3, {"qq", "q"}},
    {"Year", TimeUnit::Base::Month, 12, {"yyyy", "yy"}},
}};
}  // namespace stoa
