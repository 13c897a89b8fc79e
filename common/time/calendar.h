// Arithmetic in the proleptic Gregorian calendar. A day is a number of days since 1970-01-01, in no time zone.
#pragma once
#include <algorithm>
#include "common/types/physical_type.h"

namespace stoa {
constexpr Int32 kSecondsPerMinute = 60;
constexpr Int32 kSecondsPerHour = 3600;
constexpr Int32 kSecondsPerDay = 86400;
constexpr Int32 kMaxDate = 65535;           ///< 2149-06-06
constexpr Int64 kMaxDateTime = 4294967295;  ///< 2106-02-07 06:28:15 UTC
constexpr Int32 kMinDate32 = -719528;       ///< 0000-01-01
constexpr Int32 kMaxDate32 = 2932896;       ///< 9999-12-31

/// The nearest Date or DateTime.
constexpr UInt16 clampToDate(Int64 day) { return static_cast<UInt16>(std::clamp<Int64>(day, 0, kMaxDate)); }
constexpr UInt32 clampToDateTime(Int64 seconds) {
  return static_cast<UInt32>(std::clamp<Int64>(seconds, 0, kMaxDateTime));
}

struct CivilDate {
  Int32 year;
  Int32 month;  ///< 1 to 12.
  Int32 day;    ///< 1 to 31.
};

/// Rounds toward minus infinity. `divisor` is positive.
constexpr Int64 floorDivide(Int64 value, Int64 divisor) { return value / divisor - (value % divisor < 0 ? 1 : 0); }
constexpr Int64 floorModulo(Int64 value, Int64 divisor) { return value - floorDivide(value, divisor) * divisor; }

constexpr bool isLeapYear(Int32 year) { return year % 4 == 0 && (year % 100 != 0 || year % 400 == 0); }
constexpr Int32 daysInMonth(Int32 year, Int32 month) {
  if (month == 2) return isLeapYear(year) ? 29 : 28;
  return 30 + ((month + month / 8) & 1);
}
constexpr bool isValid(CivilDate date) {
  return date.month >= 1 && date.month <= 12 && date.day >= 1 && date.day <= daysInMonth(date.year, date.month);
}

// The two conversions count years from March, so that the leap day comes last, and from the year -400, so that all
// divisions are unsigned. They hold for the years -399 to a million.
constexpr Int32 kDaysPer400Years = 146097;
constexpr Int32 kDaysBeforeEpoch = 719468 + kDaysPer400Years;

constexpr Int32 dayOf(CivilDate date) {
  const bool early = date.month <= 2;
  const auto years = static_cast<UInt32>(date.year + (early ? 399 : 400));
  const auto months = static_cast<UInt32>(date.month + (early ? 9 : -3));
  const UInt32 days = years * 365 + years / 4 - years / 100 + years / 400 + (months * 153 + 2) / 5;
  return static_cast<Int32>(days) + date.day - 1 - kDaysBeforeEpoch;
}

constexpr CivilDate civilDate(Int32 day) {
  const UInt32 quarter_days = 4 * static_cast<UInt32>(day + kDaysBeforeEpoch) + 3;
  const UInt32 in_century = quarter_days % kDaysPer400Years | 3;
  const auto year = static_cast<Int32>(quarter_days / kDaysPer400Years * 100 + in_century / 1461) - 400;
  const UInt32 fifth_days = in_century % 1461 / 4 * 5 + 2;
  const auto months = static_cast<Int32>(fifth_days / 153);
  const bool early = months >= 10;
  return {year + (early ? 1 : 0), months + (early ? -9 : 3), static_cast<Int32>(fifth_days % 153 / 5 + 1)};
}

/// 1 for Monday to 7 for Sunday.
constexpr Int32 dayOfWeek(Int32 day) {
  return static_cast<Int32>(static_cast<UInt32>(day + 7 * kDaysPer400Years + 3) % 7) + 1;
}
constexpr Int32 mondayOf(Int32 day) { return day - dayOfWeek(day) + 1; }
constexpr Int32 sundayOf(Int32 day) { return day - dayOfWeek(day) % 7; }
constexpr Int32 startOfYear(Int32 day) { return dayOf({civilDate(day).year, 1, 1}); }
constexpr Int32 dayOfYear(Int32 day) { return day - startOfYear(day) + 1; }

/// Months since January of the year 0.
constexpr Int32 monthNumber(Int32 day) {
  const CivilDate date = civilDate(day);
  return date.year * 12 + date.month - 1;
}
/// That day of the month with this monthNumber(), or its last day if the month is shorter.
constexpr Int32 dayInMonth(Int32 month_number, Int32 day_of_month) {
  const Int32 year = month_number / 12;
  const Int32 month = month_number % 12 + 1;
  return dayOf({year, month, std::min(day_of_month, daysInMonth(year, month))});
}

/// An ISO 8601 week belongs to the year of its Thursday.
constexpr Int32 isoYear(Int32 day) { return civilDate(mondayOf(day) + 3).year; }
constexpr Int32 isoWeek(Int32 day) { return (dayOfYear(mondayOf(day) + 3) + 6) / 7; }

// Local seconds are what a wall clock shows, counted from its 1970-01-01 00:00:00.
constexpr Int32 dayOfSeconds(Int64 local_seconds) {
  constexpr Int64 kShift = Int64{kDaysBeforeEpoch} * kSecondsPerDay;
  return static_cast<Int32>(static_cast<UInt64>(local_seconds + kShift) / kSecondsPerDay) - kDaysBeforeEpoch;
}
constexpr Int64 secondsOfDay(Int32 day) { return Int64{day} * kSecondsPerDay; }
constexpr UInt32 timeOfDay(Int64 local_seconds) {
  return static_cast<UInt32>(local_seconds - secondsOfDay(dayOfSeconds(local_seconds)));
}
}  // namespace stoa
