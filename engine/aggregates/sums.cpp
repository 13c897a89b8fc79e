// Counts, sums and averages.
#include <algorithm>
#include <array>
#include "engine/aggregates/adapters.h"
#include "engine/aggregates/kernel.h"

namespace stoa {
namespace {
/// Adds in `Lane`s, which must not overflow over kSliceRows values. The narrower they are, the more fit in a register.
constexpr size_t kSliceRows = 32768;

template <class Lane, class T, class Part>
Int128 sumInLanes(std::span<const T> values, Part part) {
  Int128 total = 0;
  for (size_t begin = 0; begin < values.size(); begin += kSliceRows) {
    Lane sum = 0;
    for (const T value : values.subspan(begin, std::min(kSliceRows, values.size() - begin))) sum += part(value);
    total += sum;
  }
  return total;
}

template <std::integral T>
Int128 wideSum(std::span<const T> values) {
  if constexpr (sizeof(T) < 8) {
    return sumInLanes<std::conditional_t<sizeof(T) <= 2, Int32, Int64>>(values, [](T value) { return value; });
  } else {
    // A signed value is its unsigned bits, less 2^64 if the top one is set. Flipping that bit spares a signed shift,
    // which SSE lacks, and makes each value 2^63 too large instead.
    constexpr UInt64 kBias = std::is_signed_v<T> ? UInt64{1} << 63 : 0;
    const Int128 high = sumInLanes<UInt64>(values, [](T value) { return (static_cast<UInt64>(value) ^ kBias) >> 32; });
    const Int128 low = sumInLanes<UInt64>(values, [](T value) { return static_cast<UInt64>(value) & UINT32_MAX; });
    return (high << 32) + low - Int128{kBias} * values.size();
  }
}

/// Wraps around, as in ClickHouse.
Int128 wideSum(std::span<const Int128> values) {
  UInt128 total = 0;
  for (const Int128 value : values) total += static_cast<UInt128>(value);
  return static_cast<Int128>(total);
}

/// Several running sums, because the compiler may not reorder additions of floats by itself.
template <std::floating_point T>
Float64 wideSum(std::span<const T> values) {
  constexpr size_t kLanes = 8;
  Float64 lanes[kLanes] = {};
  size_t row = 0;
  for (; row + kLanes <= values.size(); row += kLanes) {
    for (size_t lane = 0; lane < kLanes; ++lane) lanes[lane] += values[row + lane];
  }
  Float64 total = 0;
  for (const Float64 lane : lanes) total += lane;
  for (; row < values.size(); ++row) total += values[row];
  return total;
}

struct Count {
  UInt64 rows;

  void add(Arena& /*arena*/) { ++rows; }
  void merge(const Count& other, Arena& /*arena*/) { rows += other.rows; }
  UInt64 result() const { return rows; }
};

/// Integers wrap around at 64 bits, as in ClickHouse.
template <class T>
struct Sum {
  using Total = std::conditional_t<std::is_floating_point_v<T>, Float64, UInt64>;
  using Result = std::conditional_t<std::signed_integral<T>, Int64, Total>;
  Total total;

  void add(T value, Arena& /*arena*/) { total += static_cast<Total>(value); }
  void addAll(std::span<const T> values, Arena& /*arena*/) {
    if constexpr (std::is_integral_v<T> && sizeof(T) == 8) {
      Total sum = 0;
      for (const T value : values) sum += static_cast<Total>(value);
      total += sum;
    } else {
      total += static_cast<Total>(wideSum(values));
    }
  }
  void merge(const Sum& other, Arena& /*arena*/) { total += other.total; }
  Result result() const { return static_cast<Result>(total); }
};

/// `Total` is unsigned, so that it may wrap around, or a float.
template <class T, class Total, class Result>
struct [[gnu::packed, gnu::aligned(8)]] WideSum {
  Total total;

  void add(T value, Arena& /*arena*/) { total += static_cast<Total>(value); }
  void addAll(std::span<const T> values, Arena& /*arena*/) { total += static_cast<Total>(wideSum(values)); }
  void merge(const WideSum& other, Arena& /*arena*/) { total += other.total; }
  Result result() const { return static_cast<Result>(total); }
};
template <class T>
using DecimalSum = WideSum<T, UInt128, Int128>;

/// Of up to 64 bits, the total cannot overflow in fewer than 2^47 rows.
template <class T>
struct Average {
  std::conditional_t<std::is_floating_point_v<T>, WideSum<T, Float64, Float64>,
                     std::conditional_t<sizeof(T) <= 2, WideSum<T, UInt64, Int64>, DecimalSum<T>>>
      sum;
  UInt64 rows;

  void add(T value, Arena& arena) {
    sum.add(value, arena);
    ++rows;
  }
  void addAll(std::span<const T> values, Arena& arena) {
    sum.addAll(values, arena);
    rows += values.size();
  }
  void merge(const Average& other, Arena& arena) {
    sum.merge(other.sum, arena);
    rows += other.rows;
  }
  Float64 result() const { return static_cast<Float64>(sum.result()) / static_cast<Float64>(rows); }
};

template <class T>
AggregatePtr decimalAverage(int scale) {
  return fromKernel<Average<T>, T>([unit = static_cast<Float64>(powerOfTen(scale))](const Average<T>& state) {
    return static_cast<Float64>(state.sum.result()) / unit / static_cast<Float64>(state.rows);
  });
}

/// To the nearest tick; of two, the even one.
template <class T>
T meanTime(const Average<T>& state) {
  if (state.rows == 0) return 0;
  const Int128 total = state.sum.result();
  const Int128 rows = state.rows;
  const Int128 below = total / rows - (total % rows < 0 ? 1 : 0);
  const Int128 twice_rest = 2 * (total - below * rows);
  return static_cast<T>(below + (twice_rest > rows || (twice_rest == rows && below % 2 != 0) ? 1 : 0));
}

/// Carries what each addition rounds away over to the next.
struct CompensatedSum {
  Float64 total, excess;

  void add(Float64 value, Arena& /*arena*/) {
    const Float64 corrected = value - excess;
    const Float64 sum = total + corrected;
    excess = __builtin_isfinite(sum) ? (sum - total) - corrected : 0;
    total = sum;
  }
  void merge(const CompensatedSum& other, Arena& arena) {
    add(other.total, arena);
    add(-other.excess, arena);
  }
  Float64 result() const { return total; }
};

/// Integers are added as `Total`, which may wrap around.
template <class T, class Total>
struct SumOfRises {
  Total total;
  T first, last;
  bool has_rows;

  void add(T value, Arena& arena) { merge({0, value, value, true}, arena); }
  void merge(const SumOfRises& other, Arena& /*arena*/) {
    if (!other.has_rows) return;
    if (!has_rows) first = last = other.first;
    if (other.first > last) total += static_cast<Total>(other.first) - static_cast<Total>(last);
    *this = {total + other.total, first, other.last, true};
  }
  T result() const { return static_cast<T>(total); }
};

TypedAggregate bindSum(const AggregateCall& call) {
  const DataType& type = call.arguments[0];
  if (type.isDecimal()) {
    return {dispatchDecimal(type.physical(), []<class T> { return fromKernel<DecimalSum<T>, T>(); }),
            DataType::decimal(kMaxDecimalDigits, type.scale())};
  }
  if (type.id() == TypeId::Interval) return {fromKernel<Sum<Int64>, Int64>(), type};
  call.require(type.isNumber() || type.isEnum(), 0, "a number");
  return dispatchNumber(type.physical(), []<class T> {
    return TypedAggregate{fromKernel<Sum<T>, T>(), DataType::of(physicalTypeOf<typename Sum<T>::Result>())};
  });
}

TypedAggregate bindSumWithOverflow(const AggregateCall& call) {
  const DataType& type = call.arguments[0];
  return castResult(bindSum(call),
                    type.isDecimal() || type.id() == TypeId::Interval ? type : DataType::of(type.physical()));
}

TypedAggregate bindSumKahan(const AggregateCall& call) {
  if (!call.arguments[0].isNumber()) return bindSum(call);
  return {overFloats(fromKernel<CompensatedSum, Float64>(), call.arguments), TypeId::Float64};
}

TypedAggregate bindSumCount(const AggregateCall& call) {
  return sideBySide(std::array{bindSum(call), bindPlain("count", {})});
}

TypedAggregate bindDeltaSum(const AggregateCall& call) {
  const DataType& type = call.arguments[0];
  call.require(type.isNumber(), 0, "an integer or a float");
  const DataType wide = bindSum(call).result;
  AggregatePtr rises = type.isFloat()           ? fromKernel<SumOfRises<Float64, Float64>, Float64>()
                       : type.isSignedInteger() ? fromKernel<SumOfRises<Int64, UInt64>, Int64>()
                                                : fromKernel<SumOfRises<UInt64, UInt64>, UInt64>();
  return castResult({convertArguments(std::move(rises), conversion(type, wide)), wide}, DataType::of(type.physical()));
}

TypedAggregate bindAverage(const AggregateCall& call) {
  const DataType& type = call.arguments[0];
  if (type.isDecimal()) {
    return {dispatchDecimal(type.physical(), [&]<class T> { return decimalAverage<T>(type.scale()); }),
            TypeId::Float64};
  }
  call.require(type.isNumber() || type.isDateOrTime(), 0, "a number, date or time");
  if (type.isNumber()) {
    return {dispatchNumber(type.physical(), []<class T> { return fromKernel<Average<T>, T>(); }), TypeId::Float64};
  }
  return {dispatchInteger(type.physical(), []<class T> { return fromKernel<Average<T>, T>(meanTime<T>); }), type};
}
}  // namespace

void registerSums(AggregateRegistry& registry) {
  registry.add({.name = "count",
                .help = "The number of rows, or of those where the argument is not NULL.",
                .bind = [](const AggregateCall&) { return TypedAggregate{fromKernel<Count>(), TypeId::UInt64}; },
                .min_arguments = 0,
                .case_insensitive = true,
                .never_null = true});
  registry.add({.name = "sum",
                .help = "The sum as a 64-bit number, or as a Decimal of 38 digits. Integers wrap around.",
                .bind = bindSum,
                .case_insensitive = true});
  registry.add({"sumWithOverflow", "The sum in the argument's own type.", bindSumWithOverflow});
  registry.add({"sumKahan", "The sum as a Float64, compensated for rounding.", bindSumKahan});
  registry.add({"sumCount", "A tuple of the sum and the count.", bindSumCount});
  registry.add({.name = "deltaSum",
                .help = "The sum of the rises from each value to the next, leaving out falls.",
                .bind = bindDeltaSum,
                .order_sensitive = true});
  registry.add({.name = "avg",
                .help = "The arithmetic mean, or NaN of no rows. Its sum does not wrap around.",
                .bind = bindAverage,
                .case_insensitive = true});
}
}  // namespace stoa
