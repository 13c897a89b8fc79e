// Exact conversions of constants.
#include "engine/functions/conditions/constants.h"
#include <cmath>
#include "common/text/escaping.h"
#include "common/text/scalar_parsing.h"
#include "common/time/time_zone.h"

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

template <class T>
std::optional<Value> parseAs(std::string_view text, bool (*parse)(std::string_view, T&)) {
  T parsed{};
  return parse(text, parsed) ? std::optional(Value(parsed)) : std::nullopt;
}

std::optional<Value> tryParse(std::string_view text, const DataType& other, const FunctionContext& context) {
  if (other.id() == TypeId::Date) return parseAs<Int32>(text, parseDay);
  if (other.id() == TypeId::Bool) return parseAs<UInt8>(text, parseBool);
  if (other.id() == TypeId::Float32) return parseAs<Float32>(text, parseNumber);
  if (other.id() == TypeId::Float64) return parseAs<Float64>(text, parseNumber);
  if (other.isInteger())
    return text.starts_with('-') ? parseAs<Int64>(text, parseNumber) : parseAs<UInt64>(text, parseNumber);
  Int64 seconds = 0;
  if (!parseUnixTime(text, TimeZone::of(other, *context.time_zone), seconds)) return std::nullopt;
  return Value(seconds);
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

Neighbours neighboursIn(PhysicalType type, const Value& number) {
  return dispatchNumber(type, [&]<class T> { return neighboursOf<T>(number.as<Exact>()); });
}

Value parseComparand(std::string_view text, const DataType& other, const FunctionContext& context) {
  if (std::optional<Value> parsed = tryParse(text, other, context)) return std::move(*parsed);
  ErrorCode code = ErrorCode::TYPE_MISMATCH;
  constexpr size_t kDateLength = 10;
  const bool starts_with_date = tryParse(text.substr(0, kDateLength), TypeId::Date, context).has_value();
  if (other.id() == TypeId::Date && !starts_with_date) code = ErrorCode::CANNOT_PARSE_DATE;
  if (other.id() == TypeId::DateTime && !starts_with_date) code = ErrorCode::CANNOT_PARSE_DATETIME;
  throw Error(code, "Cannot convert string {} to type {}", quoteExcerpt(text), other.name());
}

std::optional<Value> equalValueIn(const DataType& target, const Value& value, const DataType& source,
                                  const FunctionContext& context) {
  if (value.isNull() || target.id() == TypeId::Nothing) return std::nullopt;
  if (target.isNested() && target.id() == source.id()) return equalNestedValue(target, value, source, context);
  if (target.isNested() || source.isNested()) {
    throw Error(ErrorCode::TYPE_MISMATCH, "Cannot compare {} with {}", target.name(), source.name());
  }
  if (target.id() == source.id()) return value;
  if (target.isString() || (target.isDateOrTime() && source.isDateOrTime())) {
    return evaluateConstant(makeCast(makeConstant(value, source), target.plain(), context));
  }
  const Neighbours nearest =
      neighboursIn(target.physical(), source.isString() ? parseComparand(value.string(), target, context) : value);
  return nearest.exact() ? nearest.below : std::nullopt;
}
}  // namespace stoa
