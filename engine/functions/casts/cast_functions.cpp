// CAST and accurateCast, which name their target in a string.
#include "common/text/decimal_text.h"
#include "common/text/scalar_writing.h"
#include "common/types/decimal.h"
#include "common/types/type_parser.h"
#include "engine/context/settings.h"
#include "engine/functions/casts/conversion.h"
#include "engine/functions/dates/time_argument.h"
#include "engine/functions/dates/zoned_functions.h"
#include "engine/functions/families.h"

namespace stoa {
namespace {
DataType namedType(const Call& call) {
  call.expectTypes(call.isConstant(1), "a value and the constant name of a type");
  return parseDataType(call.constantString(1));
}

BoundFunction convertFirst(const Call& call, const DataType& to, CastRules rules) {
  const DataType from = call.type(0);
  if (rules.or_null && to.isNested()) {
    throw Error(ErrorCode::ILLEGAL_TYPE_OF_ARGUMENT, "Function {} cannot give {}, which has no NULL", call.name(),
                to.name());
  }
  if (from.id() == TypeId::Nothing && from.isNullable() && !to.isNullable() && !rules.or_null) {
    throw Error(ErrorCode::CANNOT_CONVERT_TYPE, "Cannot convert NULL to {}, which is not Nullable", to.name());
  }
  rules.time_zone = &readingZone(from, call.context());
  return bindConversion(from, to, rules);
}

FunctionBinder castWith(CastRules rules) {
  return [rules](Call& call) {
    call.expectCount(2);
    return convertFirst(call, namedType(call), rules);
  };
}

/// The digits of a float as it was written: 0.29 is a little less than 29 hundredths. Null if it is no constant.
ExpressionPtr decimalAsWritten(const Expression& number, const DataType& to) {
  if (!to.isDecimal() || !number.isConstant() || number.type != TypeId::Float64) return nullptr;
  Int128 digits = 0;
  const DecimalReading reading =
      parseDecimal(formatNumber(number.value.as<Float64>()), decimalDigitsOf(to.physical()), to.scale(), digits);
  return reading == DecimalReading::Read ? makeConstant(Value(digits), to) : nullptr;
}

/// The CAST that users write, whose result is not always quite the type named.
Binding bindCast(Call& call) {
  call.expectCount(2);
  const DataType from = call.type(0);
  DataType to = namedType(call);
  if (to.isTime() && to.timeZone().empty()) to = withTimeZone(to, from.timeZone());
  const auto& settings = call.context().settings;
  if (settings && settings->cast_keep_nullable && from.isNullable() && !to.isNested()) to = to.withNullable();
  if (ExpressionPtr decimal = decimalAsWritten(*call[0], to)) return decimal;
  return convertFirst(call, to, {});
}

Binding bindAccurateOrDefault(Call& call) {
  call.expectCount(2, 3);
  return castOrDefault(call, namedType(call), 2);
}
}  // namespace

ExpressionPtr castOrDefault(const Call& call, const DataType& to, size_t default_index) {
  const ExpressionPtr fallback = default_index < call.size() ? call[default_index] : makeConstant(zeroOf(to), to);
  if (fallback->type.id() != to.id() || fallback->type.scale() != to.scale()) {
    throw Error(ErrorCode::BAD_ARGUMENTS, "The default of {} must be {}, not {}", call.name(), to.name(),
                fallback->type.name());
  }
  const ExpressionPtr converted = call.make("accurateCastOrNull", {call[0], makeLiteral(Value(to.name()))});
  return makeCast(call.make("ifNull", {converted, makeCast(fallback, to, call.context())}), to, call.context());
}

void registerCasts(FunctionRegistry& registry) {
  addZoned(registry, "CAST", "The value as the named type. Integers wrap around, and fractions are dropped.", bindCast)
      .anyCase()
      .seesNulls();
  addZoned(registry, "_CAST", "CAST to exactly the named type, whatever the settings and the value's time zone.",
           castWith({}))
      .seesNulls();
  addZoned(registry, "accurateCast", "CAST that fails if the value does not fit exactly.", castWith({.accurate = true}))
      .seesNulls();
  addZoned(registry, "accurateCastOrNull", "CAST that gives NULL if the value does not fit exactly.",
           castWith({.accurate = true, .or_null = true}))
      .seesNulls();
  addZoned(registry, "accurateCastOrDefault", "CAST that gives a default if the value does not fit exactly.",
           bindAccurateOrDefault)
      .seesNulls();
}
}  // namespace stoa
