// Time zones: what the wall clock shows at a Unix time, and back.
#pragma once
#include <span>
#include <string>
#include <vector>
#include "common/time/calendar.h"

namespace stoa {
class DataType;

/// Immutable, and alive as long as the process. Knows the rules from 1800 to 2300; beyond, the nearest offset holds.
class TimeZone {
 public:
  /// A stretch of time with one offset from UTC. It starts where the one before it ends.
  struct Period {
    Int64 end;
    Int32 offset;
  };

  /// A name of the tz database, such as Europe/Berlin. Throws BAD_ARGUMENTS for any other text. Thread-safe.
  static const TimeZone& byName(std::string_view name);
  static const TimeZone& utc();
  /// The zone that TZ or /etc/localtime names, else UTC.
  static const TimeZone& system();
  /// The zone that a DateTime type names, else `fallback`.
  static const TimeZone& of(const DataType& type, const TimeZone& fallback);

  TimeZone(std::string name, std::vector<Period> periods);
  TimeZone(const TimeZone&) = delete;
  TimeZone& operator=(const TimeZone&) = delete;

  const std::string& name() const { return name_; }

  const Period& periodAt(Int64 unix_seconds) const {
    const Int64 bucket = (std::clamp(unix_seconds, kFirstSecond, kLastSecond) - kFirstSecond) >> kBucketBits;
    const Period* period = &periods_[first_period_[bucket]];
    while (unix_seconds >= period->end) ++period;
    return *period;
  }
  /// The periods that hold any of the times from `first` to `last`.
  std::span<const Period> periodsBetween(Int64 first, Int64 last) const {
    return {&periodAt(first), &periodAt(last) + 1};
  }
  Int32 offsetAt(Int64 unix_seconds) const { return periodAt(unix_seconds).offset; }
  Int64 toLocal(Int64 unix_seconds) const { return unix_seconds + offsetAt(unix_seconds); }
  Int32 dayAt(Int64 unix_seconds) const { return dayOfSeconds(toLocal(unix_seconds)); }

  /// Of a time that clocks show twice, the first. One that they skip is read with the offset that follows the gap.
  Int64 toUnix(Int64 local_seconds) const {
    const Period* period = &periodAt(local_seconds - kSecondsPerDay);
    while (local_seconds - period->offset >= period->end) ++period;
    return local_seconds - period->offset;
  }
  /// The first moment at which clocks show this time, or jump over it.
  Int64 firstReaching(Int64 local_seconds) const {
    const Int64 time = toUnix(local_seconds);
    const Period& period = periodAt(time);
    return time + period.offset == local_seconds ? time : period.end;
  }
  Int64 startOfDay(Int32 day) const { return firstReaching(secondsOfDay(day)); }

 private:
  static constexpr Int64 kFirstSecond = secondsOfDay(dayOf({1800, 1, 1}));
  static constexpr Int64 kLastSecond = secondsOfDay(dayOf({2300, 1, 1}));
  static constexpr int kBucketBits = 21;  // 24 days: few buckets hold a change of offset.

  std::string name_;
  std::vector<Period> periods_;       // The last never ends.
  std::vector<UInt16> first_period_;  // For each bucket, the period in which it starts.
};
}  // namespace stoa
