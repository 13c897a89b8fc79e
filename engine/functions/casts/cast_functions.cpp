// The names by which SQL asks for conversions: CAST, accurateCast, and toInt32 with its kin.
#include "common/types/type_parser.h"
#include "engine/functions/casts/conversion.h"
#include "engine/functions/dates/time_argument.h"
#include "engine/functions/dates/zoned_functions.h"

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
  rules.time_zone = call.context().time_zone;
  return bindConversion(from, to, rules);
}

FunctionBinder castWith(CastRules rules) {
  return [rules](Call& call) {
    call.expectCount(2);
    return convertFirst(call, namedType(call), rules);
  };
}

/// The first argument as `to`, or where it has no such value the optional argument `default_index`, else zero.
ExpressionPtr castOrDefault(const Call& call, const DataType& to, size_t default_index) {
  const ExpressionPtr fallback =
      default_index < call.size() ? call[default_index] : makeConstant(to.defaultValue(), to);
  if (fallback->type.plain().id() != to.id()) {
    throw Error(ErrorCode::BAD_ARGUMENTS, "The default of {} must be {}, not {}", call.name(), to.name(),
                fallback->type.name());
  }
  const ExpressionPtr converted = call.make("accurateCastOrNull", {call[0], makeLiteral(Value(to.name()))});
  return makeCast(call.make("ifNull", {converted, makeCast(fallback, to, call.context())}), to, call.context());
}

/// The result of toX. Conversions of and to times take a zone as their second argument.
DataType resultOf(Call& call, TypeId id) {
  const DataType from = call.type(0).plain();
  if (id == TypeId::DateTime) return dateTimeInZone(call, 1, from);
  if (call.size() == 1) return id;
  const DataType in_zone = dateTimeInZone(call, 1);
  if (id == TypeId::String) call.expectTypes(from.id() == TypeId::DateTime, "a time zone only after a DateTime");
  if (from.id() == TypeId::DateTime) call.convert(0, in_zone);
  return id;
}

void expectValueAndZone(const Call& call, TypeId id) { call.expectCount(1, DataType(id).isNumber() ? 1 : 2); }

Binding bindTo(Call& call, TypeId id) {
  expectValueAndZone(call, id);
  const DataType to = resultOf(call, id);
  if (call.type(0) == to) return call[0];
  const TimeZone* zone = &TimeZone::of(dateTimeInZone(call, 1), *call.context().time_zone);
  const bool is_nullable_text = call.type(0).isString() && call[0]->type.isNullable();
  return bindConversion(call.type(0), to, {.or_null = is_nullable_text, .time_zone = zone});
}

BoundFunction parseOrNull(Call& call, TypeId id, bool basic_times) {
  expectValueAndZone(call, id);
  call.expectTypes(call.type(0).isString(), "a String");
  return convertFirst(call, resultOf(call, id), {.or_null = true, .basic_times = basic_times});
}
Binding bindToOrNull(Call& call, TypeId id) { return parseOrNull(call, id, true); }
Binding bindToOrZero(Call& call, TypeId id) { return zeroForNull(parseOrNull(call, id, true)); }

Binding bindToOrDefault(Call& call, TypeId id) {
  const bool has_zone = id == TypeId::DateTime && call.size() > 1 && call.type(1).isString();
  call.expectCount(1, has_zone ? 3 : 2);
  return castOrDefault(call, has_zone ? dateTimeInZone(call, 1) : id, has_zone ? 2 : 1);
}

Binding bindAccurateOrDefault(Call& call) {
  call.expectCount(2, 3);
  return castOrDefault(call, namedType(call), 2);
}

FunctionBinder withType(Binding (*bind)(Call&, TypeId), TypeId id) {
  return [=](Call& call) { return bind(call, id); };
}

void registerTargetType(FunctionRegistry& registry, TypeId id) {
  const std::string type = DataType(id).name();
  FunctionEntry& plain = addZoned(registry, "to" + type, fmt::format("The value as {}.", type), withType(bindTo, id));
  if (id == TypeId::Date) plain.alias("DATE").anyCase();
  if (id == TypeId::String || id == TypeId::Bool) return;
  addZoned(registry, fmt::format("to{}OrNull", type), fmt::format("The {} that a string spells, or NULL.", type),
           withType(bindToOrNull, id));
  addZoned(registry, fmt::format("to{}OrZero", type), fmt::format("The {} that a string spells, or zero.", type),
           withType(bindToOrZero, id));
  addZoned(registry, fmt::format("to{}OrDefault", type),
           fmt::format("The value as {} if it fits exactly, else a default.", type), withType(bindToOrDefault, id))
      .seesNulls();
}
}  // namespace

void registerCasts(FunctionRegistry& registry) {
  addZoned(registry, "CAST", "The value as the named type. Integers wrap around, and fractions are dropped.",
           castWith({}))
      .anyCase()
      .alias("_CAST")
      .seesNulls();
  addZoned(registry, "accurateCast", "CAST that fails if the value does not fit exactly.", castWith({.accurate = true}))
      .seesNulls();
  addZoned(registry, "accurateCastOrNull", "CAST that gives NULL if the value does not fit exactly.",
           castWith({.accurate = true, .or_null = true}))
      .seesNulls();
  addZoned(registry, "accurateCastOrDefault", "CAST that gives a default if the value does not fit exactly.",
           bindAccurateOrDefault)
      .seesNulls();
  for (const TypeId id : {TypeId::UInt8, TypeId::UInt16, TypeId::UInt32, TypeId::UInt64, TypeId::Int8, TypeId::Int16,
                          TypeId::Int32, TypeId::Int64, TypeId::Float32, TypeId::Float64, TypeId::Bool, TypeId::String,
                          TypeId::Date, TypeId::DateTime}) {
    registerTargetType(registry, id);
  }

  // Conversions to DateTime already read every form.
  constexpr std::string_view kBestEffort = "The DateTime that a string spells in any common form";
  addZoned(registry, "parseDateTimeBestEffort", fmt::format("{}.", kBestEffort), withType(bindTo, TypeId::DateTime));
  addZoned(registry, "parseDateTimeBestEffortOrNull", fmt::format("{}, or NULL.", kBestEffort),
           [](Call& call) { return parseOrNull(call, TypeId::DateTime, false); });
  addZoned(registry, "parseDateTimeBestEffortOrZero", fmt::format("{}, or zero.", kBestEffort),
           [](Call& call) { return zeroForNull(parseOrNull(call, TypeId::DateTime, false)); });
}
}  // namespace stoa
