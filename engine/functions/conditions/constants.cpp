// Exact conversions of constants.
#include "engine/functions/conditions/constants.h"
#include <cmath>
#include "common/text/column_parser.h"
#include "common/text/escaping.h"
#include "common/text/scalar_parsing.h"
#include "common/time/time_zone.h"
#include "common/types/decimal.h"
#include "common/types/enum_names.h"
#include "engine/functions/casts/conversion.h"

namespace stoa {
namespace {
using Exact = long double;
static_assert(std::numeric_limits<Exact>::digits >= 64, "Must hold every 64-bit integer and every Float64");

template <class T>
Neighbours neighboursOf(Exact number) {
  using Limits = std::numeric_limits<T>;
  if constexpr (std::is_floating_point_v<T>) {
    const auto nearest = static_cast<T>(number);
    return {Value(nearest > number ? std::nextafter(nearest, -Limits::infinity()) : nearest),
            Value(nearest < number ? std::nextafter(nearest, Limits::infinity()) : nearest)};
  } else {
    if (std::isnan(number)) return {};
    if (number < Limits::min()) return {std::nullopt, Value(Limits::min())};
    if (number > Limits::max()) return {Value(Limits::max()), std::nullopt};
    return {Value(static_cast<T>(std::floor(number))), Value(static_cast<T>(std::ceil(number)))};
  }
}

/// Of the number `digits` / 10^scale.
Neighbours scaledNeighbours(const DataType& type, Int128 digits, int scale) {
  const auto [min, max] = integerLimits(type.physical());
  const Int128 factor = powerOfTen(std::max(type.scale() - scale, 0));
  const Int128 divisor = powerOfTen(std::max(scale - type.scale(), 0));
  const Int128 floor = digits / divisor - (digits % divisor < 0 ? 1 : 0);
  const Int128 ceiling = digits / divisor + (digits % divisor > 0 ? 1 : 0);
  if (floor < min / factor) return {std::nullopt, Value(min)};
  if (ceiling > max / factor) return {Value(max), std::nullopt};
  return {Value(floor * factor), Value(ceiling * factor)};
}

/// By bisection, since the conversion to a float rounds.
Neighbours floatNeighbours(const DataType& type, Float64 number) {
  const auto last_at_most = [&](Float64 limit) -> std::optional<Int128> {
    Int128 high = integerLimits(type.physical()).second;
    Int128 low = -high;
    if (!(decimalToFloat(low, type.scale()) <= limit)) return std::nullopt;
    while (low < high) {
      const Int128 middle = high - static_cast<Int128>((static_cast<UInt128>(high) - low) / 2);
      if (decimalToFloat(middle, type.scale()) <= limit) {
        low = middle;
      } else {
        high = middle - 1;
      }
    }
    return low;
  };
  Neighbours nearest;
  if (const auto below = last_at_most(number)) nearest.below = Value(*below);
  if (const auto mirrored = last_at_most(-number)) nearest.above = Value(-*mirrored);
  return nearest;
}

template <class T>
std::optional<Value> parseAs(std::string_view text, bool (*parse)(std::string_view, T&)) {
  T parsed{};
  return parse(text, parsed) ? std::optional(Value(parsed)) : std::nullopt;
}

std::optional<Value> tryParse(std::string_view text, const DataType& other, const FunctionContext& context) {
  if (other.isDate()) return parseAs<Int32>(text, parseDay);
  if (other.isDecimal()) return parseValue(DataType::decimal(kMaxDecimalDigits, other.scale()), text);
  if (other.isInteger() && other.id() != TypeId::Bool)
    return text.starts_with('-') ? parseAs<Int64>(text, parseNumber) : parseAs<UInt64>(text, parseNumber);
  if (!other.isTime()) return parseValue(other.plain(), text);
  Instant time;
  if (!parseInstant(text, TimeZone::of(other, *context.time_zone), time)) return std::nullopt;
  return Value(time.seconds * powerOfTen(other.scale()) +
               time.nanoseconds / powerOfTen(Instant::kScale - other.scale()));
}

/// What `text` spells as a stored value of `other`, perhaps outside its range.
Value parseComparand(std::string_view text, const DataType& other, const FunctionContext& context) {
  if (std::optional<Value> parsed = tryParse(text, other, context)) return std::move(*parsed);
  constexpr size_t kDateLength = 10;
  const bool starts_with_date = tryParse(text.substr(0, kDateLength), TypeId::Date, context).has_value();
  const bool is_mismatch = other.isNumber() || other.isDecimal() || (other.isDateOrTime() && starts_with_date);
  throw Error(is_mismatch ? ErrorCode::TYPE_MISMATCH : parseErrorCode(other, {}), "Cannot convert string {} to type {}",
              quoteExcerpt(text), other.name());
}

std::optional<Value> equalNestedValue(const DataType& target, const Value& value, const DataType& source,
                                      const FunctionContext& context) {
  const bool is_tuple = target.id() == TypeId::Tuple;
  if (is_tuple && target.children().size() != source.children().size()) {
    throw Error(ErrorCode::INCORRECT_ELEMENT_OF_SET, "Cannot compare {} with {}: their sizes differ", target.name(),
                source.name());
  }
  Value::List items;
  for (const Value& item : value.list()) {
    const size_t child = is_tuple ? items.size() : 0;
    const DataType& item_type = target.children()[child];
    const bool null_element = !is_tuple && item.isNull() && item_type.isNullable();
    std::optional<Value> equal = null_element ? item : equalValueIn(item_type, item, source.children()[child], context);
    if (!equal) return std::nullopt;
    items.push_back(std::move(*equal));
  }
  return Value(std::move(items));
}
}  // namespace

bool compareAsNumbers(const DataType& left, const DataType& right) {
  const auto holds = [](const DataType& one, const DataType& other) {
    if (one.isNumber()) return isNumber(other.physical()) || other.isDecimal();
    if (one.isDecimal()) return other.isDecimal() || other.id() == TypeId::DateTime64;
    return (one.isDate() && other.isDate()) || (one.isTime() && other.isTime()) || (one.isEnum() && other.isEnum());
  };
  return holds(left, right) || holds(right, left) || (left.plain() == right.plain() && isFixedWidth(left.physical()));
}

Neighbours neighboursIn(const DataType& target, const Value& value, const DataType& source,
                        const FunctionContext& context) {
  if (source.isStringOrFixedString()) {
    const std::string_view text = source.isString() ? value.string() : withoutPadding(value.string());
    return neighboursIn(target, parseComparand(text, target, context), target, context);
  }
  if (target.physical() == PhysicalType::UInt128) return {value, value};
  if (!target.isFloat() && !source.isFloat()) return scaledNeighbours(target, value.as<Int128>(), source.scale());
  if (target.isDecimal() || target.scale() > 0) return floatNeighbours(target, value.as<Float64>());
  const Exact number = source.scale() > 0 ? decimalToFloat(value.as<Int128>(), source.scale()) : value.as<Exact>();
  return dispatchNumber(target.physical(), [&]<class T> { return neighboursOf<T>(number); });
}

std::optional<Value> equalValueIn(const DataType& target, const Value& value, const DataType& source,
                                  const FunctionContext& context) {
  if (value.isNull() || target.id() == TypeId::Nothing) return std::nullopt;
  if (target.isNested() && target.id() == source.id()) return equalNestedValue(target, value, source, context);
  if (target.isNested() || source.isNested()) {
    throw Error(ErrorCode::TYPE_MISMATCH, "Cannot compare {} with {}", target.name(), source.name());
  }
  if (target.plain() == source.plain()) return value;
  const auto converted = [&] {
    return evaluateConstant(makeCast(makeConstant(value, source), target.plain(), context));
  };
  const bool is_text = source.isStringOrFixedString();
  if (is_text && target.isEnum() && !EnumNames(target).find(value.string())) return std::nullopt;
  if (is_text && target.id() == TypeId::FixedString) return parseValue(target.plain(), withoutPadding(value.string()));
  if (is_text ? !isFixedWidth(target.physical()) : !compareAsNumbers(target, source)) return converted();
  const Neighbours nearest = neighboursIn(target, value, source, context);
  if (nearest.ambiguous()) return converted();
  return nearest.exact() ? nearest.below : std::nullopt;
}
}  // namespace stoa
