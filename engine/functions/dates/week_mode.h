// MySQL's ten ways to number weeks, which functions take as their second argument.
#pragma once
#include "common/time/calendar.h"
#include "engine/functions/function.h"

namespace stoa {
class WeekMode {
 public:
  /// The call's optional second argument.
  explicit WeekMode(const Call& call) : mode_(call.size() > 1 ? call.constantInteger(1) : 0) {}

  Int32 firstDay(Int32 day) const { return mode_ & kFromMonday ? mondayOf(day) : sundayOf(day); }
  /// The year to which the day's whole week belongs, and its number there.
  Int32 year(Int32 day) const { return civilDate(decidingDay(day)).year; }
  Int32 weekInYear(Int32 day) const { return (dayOfYear(decidingDay(day)) + 6) / 7; }
  /// Most modes keep a day in its own year instead, in week 0 if need be.
  Int32 week(Int32 day) const {
    if (mode_ & (kWholeWeeks | kHoldsNewYear)) return weekInYear(day);
    return (decidingDay(day) - startOfYear(day) + 7) / 7;
  }

 private:
  static constexpr Int64 kFromMonday = 1;
  static constexpr Int64 kWholeWeeks = 2;
  static constexpr Int64 kOtherRule = 4;
  static constexpr Int64 kHoldsNewYear = 8;

  /// A week belongs to the year of its first, fourth or last day.
  Int32 decidingDay(Int32 day) const {
    if (mode_ & kHoldsNewYear) return firstDay(day) + 6;
    return firstDay(day) + (((mode_ & kFromMonday) != 0) != ((mode_ & kOtherRule) != 0) ? 3 : 0);
  }

  Int64 mode_;
};
}  // namespace stoa
