// A Unix time with its fraction, and how a DateTime64 stores one: as ticks of 10^-scale seconds.
#pragma once
#include <optional>
#include <utility>
#include "common/time/calendar.h"
#include "common/types/data_type.h"

namespace stoa {
struct Instant {
  static constexpr int kScale = 9;
  static constexpr Int64 kFirstSecond = secondsOfDay(kMinDate32);
  static constexpr Int64 kLastSecond = secondsOfDay(kMaxDate32 + 1) - 1;

  /// The first and last value of a DateTime64: the years 0 to 9999, or as many of them as 64 bits hold.
  static std::pair<Int64, Int64> tickLimits(int scale) {
    const Int128 unit = powerOfTen(scale);
    return {std::max<Int128>(kFirstSecond * unit, INT64_MIN),
            std::min<Int128>((kLastSecond + 1) * unit - 1, INT64_MAX)};
  }

  /// Drops the digits beyond `scale`. Nothing if 64 bits are too few.
  std::optional<Int64> ticks(int scale) const {
    const Int128 all = seconds * powerOfTen(scale) + nanoseconds / static_cast<UInt32>(powerOfTen(kScale - scale));
    return all == static_cast<Int64>(all) ? std::optional<Int64>(all) : std::nullopt;
  }

  Int64 seconds = 0;
  UInt32 nanoseconds = 0;  ///< After `seconds`, also before 1970.
};
}  // namespace stoa
