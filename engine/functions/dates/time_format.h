// The formats in which times are written and read: MySQL's % specifiers, and the letters of Joda-Time.
#pragma once
#include <string>
#include <string_view>
#include <vector>
#include "common/types/physical_type.h"

namespace stoa {
enum class TimeField : UInt8 {
  // Numbers.
  Century,
  Year,
  ShortYear,
  IsoYear,
  ShortIsoYear,
  Quarter,
  Month,
  IsoWeek,
  DayOfYear,
  Day,
  Weekday,            ///< From Monday as 1.
  WeekdayFromSunday,  ///< From Sunday as 0.
  Hour,               ///< 0 to 23.
  HourFromOne,        ///< 1 to 24.
  HourOfHalf,         ///< 0 to 11.
  HourOfHalfFromOne,  ///< 1 to 12.
  Minute,
  Second,
  // The others.
  Fraction,
  Era,
  MonthName,
  WeekdayName,
  HalfOfDay,
  Offset,
  ZoneName,
  None,
};
constexpr bool isNumeric(TimeField field) { return field <= TimeField::Second; }

/// The width from which names are written in full.
constexpr size_t kLongName = 4;

/// Literal text, and then a field.
struct FormatPiece {
  std::string text;
  TimeField field = TimeField::None;
  size_t width = 1;       ///< The digits to which a number is padded with zeros, or that a fraction has.
  size_t min_digits = 1;  ///< Of a number that is read.
};
using TimeFormat = std::vector<FormatPiece>;

/// These throw if the format is ill-formed, or has a field that Stoa lacks.
TimeFormat splitMySqlFormat(std::string_view format);
TimeFormat splitJodaFormat(std::string_view format);
}  // namespace stoa
