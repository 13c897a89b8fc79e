// Conversions of Decimal and DateTime64, to and from each other and numbers. An integer is a Decimal of scale 0.
#include <cmath>
#include "common/text/column_writer.h"
#include "common/time/instant.h"
#include "common/types/decimal.h"
#include "engine/functions/casts/conversion.h"
#include "engine/functions/casts/number_vectors.h"

namespace stoa {
namespace {
/// What becomes of a value that the target cannot hold.
enum class Overflow : UInt8 { Fail, Null, Clamp };

class Rescaler {
 public:
  Rescaler(DataType from, DataType to, bool or_null)
      : from_(std::move(from)), to_(std::move(to)), overflow_(or_null ? Overflow::Null : Overflow::Fail) {
    std::tie(min_, max_) = integerLimits(to_.physical());
    if (to_.id() == TypeId::DateTime64) {
      overflow_ = Overflow::Clamp;
      std::tie(min_, max_) = Instant::tickLimits(to_.scale());
    }
    const int shift = to_.scale() - from_.scale();
    (shift > 0 ? factor_ : divisor_) = powerOfTen(std::abs(shift));
  }

  bool canThrow() const {
    if (from_.isFloat()) return overflow_ != Overflow::Null;
    const auto [low, high] = integerLimits(from_.physical());
    return overflow_ == Overflow::Fail && (low / divisor_ < min_ / factor_ || high / divisor_ > max_ / factor_);
  }

  Vector operator()(Vectors in, size_t /*rows*/) const {
    if (from_.isFloat())
      return in[0].type() == PhysicalType::Float32 ? ofFloats<Float32>(in[0]) : ofFloats<Float64>(in[0]);
    const auto needs_128_bits = [](PhysicalType type) { return isWide(type) || type == PhysicalType::UInt64; };
    return needs_128_bits(in[0].type()) || needs_128_bits(to_.physical()) ? ofIntegers<Int128>(in[0])
                                                                          : ofIntegers<Int64>(in[0]);
  }

 private:
  template <class T>
  Vector ofIntegers(const Vector& column) const {
    Vector source = convertNumbers(column, physicalTypeOf<T>());
    if (divisor_ > 1) source = mapValues<T>(source, [divisor = static_cast<T>(divisor_)](T x) { return x / divisor; });
    const auto low = static_cast<T>(min_ / factor_);
    const auto high = static_cast<T>(max_ / factor_);
    const auto factor = static_cast<T>(factor_);
    return fill<T>(column, [=, values = source.data<T>()](size_t row, T& result) {
      if (values[row] < low || values[row] > high) return false;
      result = values[row] * factor;
      return true;
    });
  }

  /// The product is rounded as a float, so that 0.29 has 28 hundredths, as it has in ClickHouse.
  template <class Float>
  Vector ofFloats(const Vector& column) const {
    const auto low = static_cast<Float>(min_);
    const auto high = static_cast<Float>(max_);
    return fill<Int128>(column, [&, factor = static_cast<Float>(factor_)](size_t row, Int128& result) {
      const Float scaled = column.data<Float>()[row] * factor;
      if (!(scaled > low && scaled < high)) return false;
      result = static_cast<Int128>(scaled);
      return true;
    });
  }

  /// `convert(row, result)` returns whether the value fits.
  template <class T>
  Vector fill(const Vector& column, auto convert) const {
    Buffer<T> results(column.size());
    Buffer<UInt8> nulls(overflow_ == Overflow::Null ? results.size() : 0, 0);
    for (size_t row = 0; row < results.size(); ++row) {
      if (convert(row, results[row])) [[likely]]
        continue;
      results[row] = overflow_ == Overflow::Null ? 0 : static_cast<T>(clampOrFail(column.valueAt(row)));
      if (overflow_ == Overflow::Null) nulls[row] = 1;
    }
    const Vector values = convertNumbers(Vector::flat(std::move(results)), to_.physical());
    return overflow_ == Overflow::Null ? values.withNulls(Vector::flat(std::move(nulls))) : values;
  }

  Int128 clampOrFail(const Value& value) const {
    if (overflow_ == Overflow::Clamp && std::isfinite(value.as<Float64>())) return value < Value(0) ? min_ : max_;
    throw Error(ErrorCode::DECIMAL_OVERFLOW, "The value {} does not fit {}",
                formatValue(from_, value, TextStyle::Plain), to_.name());
  }

  DataType from_;
  DataType to_;
  Overflow overflow_;
  Int128 min_;
  Int128 max_;
  Int128 factor_ = 1;
  Int128 divisor_ = 1;
};

Kernel toFloat(int scale, PhysicalType to) {
  return [unit = static_cast<Float64>(powerOfTen(scale)), to](Vectors in, size_t /*rows*/) {
    return dispatchDecimal(in[0].type(), [&]<class T> {
      return convertNumbers(mapValues<T>(in[0], [unit](T digits) { return static_cast<Float64>(digits) / unit; }), to);
    });
  };
}
}  // namespace

BoundFunction bindScaledConversion(const DataType& from, const DataType& to, const CastRules& rules) {
  if (to.isFloat()) return {to, toFloat(from.scale(), to.physical()), false, alwaysIncreasing};
  const Rescaler rescaler(from, to, rules.or_null);
  return {to, rescaler, rescaler.canThrow(), alwaysIncreasing};
}
}  // namespace stoa
