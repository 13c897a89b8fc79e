// Moves a date or time by a number of units. Days and months keep the time on the wall clock.
#pragma once
#include "common/time/time_unit.h"
#include "engine/functions/dates/time_argument.h"

namespace stoa {
class TimeShift {
 public:
  /// Hours make a time of a date, and milliseconds a DateTime64 of a DateTime. `sign` is -1 to move back.
  TimeShift(const TimeArgument& argument, const TimeUnit& unit, Int64 sign = 1);

  const DataType& result() const { return result_; }
  /// A value of result(), before it wraps around to fit a narrow type. Throws if a DateTime64 overflows.
  Int64 operator()(Int64 value, Int64 count) const;
  /// Whether the values from `low` to `high` keep their order.
  bool rises(Int64 low, Int64 high, Int64 count) const;

 private:
  Int128 exactly(Int64 value, Int64 count) const;
  Int32 movedDay(Int32 day, Int64 amount) const;

  TimeArgument argument_;
  TimeUnit::Base base_;
  DataType result_;
  Int64 result_ticks_;  // Per second.
  Int64 step_;          // In days, months, or else the result's ticks.
};
}  // namespace stoa
