#include "engine/formats/input/parquet/column_statistics.h"
#include <cmath>
#include "engine/formats/binary/fixed_bytes.h"
#include "engine/formats/input/typed/value_fitting.h"

namespace stoa {
namespace {
std::optional<Value> decode(std::string_view bytes, bool is_big_endian, const DataType& type) {
  if (!is_big_endian) {
    if (bytes.size() != widthOf(type.physical())) return std::nullopt;
    return readFixed(type, bytes, {}).valueAt(0);
  }
  if (bytes.empty() || bytes.size() > widthOf(type.physical())) return std::nullopt;
  UInt128 digits = static_cast<Int8>(bytes[0]) < 0 ? ~UInt128{0} : 0;
  for (const char byte : bytes) digits = digits << 8 | static_cast<UInt8>(byte);
  return Value(static_cast<Int128>(digits));
}

/// Whether fitting keeps the order of all values, in any time zone.
bool keepsOrder(const DataType& stored, const DataType& wanted) {
  if (!areCounts(stored, wanted) || wanted.isEnum()) return false;
  return !stored.isDateOrTime() || !wanted.isDateOrTime() || stored.isDate() == wanted.isDate();
}
}  // namespace

std::optional<ColumnBounds> boundsOf(const ColumnStatistics& statistics, const DataType& stored,
                                     const DataType& wanted) {
  // Such NULLs become defaults, of which the footer knows nothing.
  if (statistics.may_have_nulls && !wanted.isNullable()) return std::nullopt;
  if (statistics.has_only_nulls) return ColumnBounds{.has_null = true};
  if (!statistics.extremes) return std::nullopt;
  const auto& [low, high] = *statistics.extremes;
  ColumnBounds bounds{
      .exact = false, .has_null = statistics.may_have_nulls, .has_nan = stored.isFloat() && wanted.isFloat()};
  if (stored.isString() && wanted.isString()) {
    bounds.min = Value(low);
    bounds.max = Value(high);
    return bounds;
  }
  if (!keepsOrder(stored, wanted.plain()) || (statistics.are_bytes && !stored.isDecimal())) return std::nullopt;
  const std::optional<Value> min = decode(low, statistics.are_bytes, stored);
  const std::optional<Value> max = decode(high, statistics.are_bytes, stored);
  if (!min || !max || std::isnan(min->as<Float64>()) || std::isnan(max->as<Float64>())) return std::nullopt;
  const Value both[] = {*min, *max};
  const Fitted fitted = fitValues({stored, Vector::fromValues(stored, both)}, wanted, {});
  if (fitted.misfit) return std::nullopt;
  bounds.min = fitted.values.valueAt(0);
  bounds.max = fitted.values.valueAt(1);
  return bounds;
}
}  // namespace stoa
