// The units in which intervals are written, and in which date functions round, add and count.
#pragma once
#include <array>
#include "common/time/calendar.h"
#include "common/types/data_type.h"

namespace stoa {
/// A multiple of one of four bases, since days differ in seconds and months in days.
struct TimeUnit {
  enum class Base : UInt8 { Nanosecond, Second, Day, Month };

  static const TimeUnit& of(IntervalUnit id);
  /// Singular, plural or short, in any case. Null if there is no such unit.
  static const TimeUnit* find(std::string_view name);
  /// The same, but throws BAD_ARGUMENTS.
  static const TimeUnit& byName(std::string_view name);

  /// As it stands in the names of functions: "Day".
  std::string_view name() const { return unitName(id); }
  /// The digits after a second's point that it takes to count in this unit.
  int scale() const { return base == Base::Nanosecond ? 9 - 3 * static_cast<int>(id) : 0; }

  IntervalUnit id;
  Base base;
  Int32 length;
  std::array<std::string_view, 3> short_names;
};

/// In the order of IntervalUnit.
inline constexpr std::array<TimeUnit, 11> kTimeUnits = {{
    {IntervalUnit::Nanosecond, TimeUnit::Base::Nanosecond, 1, {"ns"}},
    {IntervalUnit::Microsecond, TimeUnit::Base::Nanosecond, 1000, {"mcs", "us", "u"}},
    {IntervalUnit::Millisecond, TimeUnit::Base::Nanosecond, 1000000, {"ms"}},
    {IntervalUnit::Second, TimeUnit::Base::Second, 1, {"ss", "s"}},
    {IntervalUnit::Minute, TimeUnit::Base::Second, kSecondsPerMinute, {"mi", "n"}},
    {IntervalUnit::Hour, TimeUnit::Base::Second, kSecondsPerHour, {"hh", "h"}},
    {IntervalUnit::Day, TimeUnit::Base::Day, 1, {"dd", "d"}},
    {IntervalUnit::Week, TimeUnit::Base::Day, 7, {"wk", "ww"}},
    {IntervalUnit::Month, TimeUnit::Base::Month, 1, {"mm", "m"}},
    {IntervalUnit::Quarter, TimeUnit::Base::Month, 3, {"qq", "q"}},
    {IntervalUnit::Year, TimeUnit::Base::Month, 12, {"yyyy", "yy"}},
}};
}  // namespace stoa
