// The conversions that carry their target in their name: toInt32, toDecimal64OrNull, parseDateTimeBestEffort.
#include "common/types/decimal.h"
#include "engine/functions/casts/conversion.h"
#include "engine/functions/dates/time_argument.h"
#include "engine/functions/dates/zoned_functions.h"
#include "engine/functions/families.h"

namespace stoa {
namespace {
constexpr int kDefaultTimeScale = 3;

/// Reads a target's parameters from the arguments after the value: a scale or length, then a time zone.
class Target {
 public:
  /// `optional_arguments` more may follow the parameters.
  Target(Call& call, const DataType& family, size_t optional_arguments = 0) : type_(family) {
    const bool needs_size = family.isDecimal() || family.id() == TypeId::FixedString || call.name() == "toDateTime64";
    call.expectCount(needs_size ? 2 : 1, Call::kAnyNumber);
    const bool may_have_scale = family.id() == TypeId::DateTime64 || call.name() == "toDateTime";
    if (needs_size || (may_have_scale && call.size() > 1 && call.type(1).isInteger())) readSize(call);
    const bool takes_zone = family.isDateOrTime() || family.isString();
    const bool has_zone = takes_zone && next_ < call.size() && (optional_arguments == 0 || call.type(next_).isString());
    call.expectCount(1, next_ + (has_zone ? 1 : 0) + optional_arguments);
    zone_ = has_zone ? dateTimeInZone(call, next_++).timeZone() : call.type(0).timeZone();
    if (has_zone && family.isString()) call.expectTypes(call.type(0).isTime(), "a time zone only after a time");
    if (type_.isTime()) {
      type_ = withTimeZone(type_, zone_);
    } else if (has_zone && call.type(0).isTime()) {
      call.convert(0, withTimeZone(call.type(0), zone_));
    }
  }

  const DataType& type() const { return type_; }
  size_t nextArgument() const { return next_; }
  const TimeZone* zone(const Call& call) const {
    return zone_.empty() ? &readingZone(call.type(0), call.context()) : &TimeZone::byName(zone_);
  }

 private:
  void readSize(const Call& call) {
    call.expectTypes(!call.type(next_).isSignedInteger(), "a value and an unsigned scale or length");
    const Int64 size = call.constantInteger(next_++);
    if (type_.isDecimal()) {
      type_ = DataType::decimal(type_.precision(), size);
    } else if (type_.id() == TypeId::FixedString) {
      type_ = DataType::fixedString(size);
    } else if (size > 0 || type_.id() == TypeId::DateTime64) {
      type_ = DataType::dateTime64(size);
    }
  }

  DataType type_;
  std::string zone_;
  size_t next_ = 1;
};

using TargetBinder = Binding (*)(Call&, const DataType& family, TimeSyntax);

Binding bindTo(Call& call, const DataType& family, TimeSyntax syntax) {
  const Target target(call, family);
  if (call.type(0) == target.type() && !staysInServerZone(call.type(0), call.context())) return call[0];
  const bool is_nullable_text =
      call.type(0).isString() && call[0]->type.isNullable() && family.id() != TypeId::FixedString;
  return bindConversion(call.type(0), target.type(),
                        {.or_null = is_nullable_text, .time_syntax = syntax, .time_zone = target.zone(call)});
}

BoundFunction parseOrNull(Call& call, const DataType& family, TimeSyntax syntax) {
  const Target target(call, family);
  call.expectTypes(call.type(0).isStringOrFixedString(), "a String");
  return bindConversion(call.type(0), target.type(),
                        {.or_null = true, .time_syntax = syntax, .time_zone = target.zone(call)});
}
Binding bindOrNull(Call& call, const DataType& family, TimeSyntax syntax) { return parseOrNull(call, family, syntax); }
Binding bindOrZero(Call& call, const DataType& family, TimeSyntax syntax) {
  return zeroForNull(parseOrNull(call, family, syntax));
}

Binding bindOrDefault(Call& call, const DataType& family, TimeSyntax /*syntax*/) {
  const Target target(call, family, 1);
  return castOrDefault(call, target.type(), target.nextArgument());
}

FunctionBinder binderOf(TargetBinder bind, const DataType& family, TimeSyntax syntax = TimeSyntax::BestEffort) {
  return [=](Call& call) { return bind(call, family, syntax); };
}

FunctionEntry& addPlain(FunctionRegistry& registry, const std::string& name, const DataType& family) {
  const std::string_view detail = family.isDecimal() ? ", with the given scale"
                                  : family.id() == TypeId::DateTime64
                                      ? ", with the given scale and optionally a time zone"
                                  : family.id() == TypeId::FixedString ? ", padded with zero bytes to the given length"
                                                                       : "";
  return addZoned(registry, "to" + name, fmt::format("The value as {}{}.", name, detail), binderOf(bindTo, family));
}

void addWithFallbacks(FunctionRegistry& registry, const std::string& name, const DataType& family) {
  FunctionEntry& plain = addPlain(registry, name, family);
  if (family.id() == TypeId::Date) plain.alias("DATE").anyCase();
  addZoned(registry, fmt::format("to{}OrNull", name), fmt::format("The {} that a string spells, or NULL.", name),
           binderOf(bindOrNull, family, TimeSyntax::Basic));
  addZoned(registry, fmt::format("to{}OrZero", name), fmt::format("The {} that a string spells, or zero.", name),
           binderOf(bindOrZero, family, TimeSyntax::Basic));
  addZoned(registry, fmt::format("to{}OrDefault", name),
           fmt::format("The value as {} if it fits exactly, else a default.", name), binderOf(bindOrDefault, family))
      .seesNulls();
}

void addBestEffort(FunctionRegistry& registry, const std::string& name, const DataType& family, TimeSyntax syntax) {
  const std::string help = fmt::format("The {} that a string spells in any common form{}",
                                       family.id() == TypeId::DateTime ? "DateTime" : "DateTime64",
                                       syntax == TimeSyntax::MonthFirst ? ", with the month before the day" : "");
  addZoned(registry, name, help + ".", binderOf(bindTo, family, syntax));
  addZoned(registry, name + "OrNull", help + ", or NULL.", binderOf(bindOrNull, family, syntax));
  addZoned(registry, name + "OrZero", help + ", or zero.", binderOf(bindOrZero, family, syntax));
}
}  // namespace

void registerToType(FunctionRegistry& registry) {
  for (const DataType type :
       {TypeId::UInt8, TypeId::UInt16, TypeId::UInt32, TypeId::UInt64, TypeId::Int8, TypeId::Int16, TypeId::Int32,
        TypeId::Int64, TypeId::Float32, TypeId::Float64, TypeId::Date, TypeId::Date32, TypeId::DateTime, TypeId::UUID,
        TypeId::IPv4, TypeId::IPv6}) {
    addWithFallbacks(registry, type.name(), type);
  }
  for (const PhysicalType physical : {PhysicalType::Int32, PhysicalType::Int64, PhysicalType::Int128}) {
    addWithFallbacks(registry, fmt::format("Decimal{}", 8 * widthOf(physical)), widestDecimal(physical, 0));
  }
  const DataType date_time_64 = DataType::dateTime64(kDefaultTimeScale);
  addWithFallbacks(registry, "DateTime64", date_time_64);
  addPlain(registry, "DateTime32", TypeId::DateTime);
  addPlain(registry, "Bool", TypeId::Bool);
  addPlain(registry, "String", TypeId::String);
  addPlain(registry, "FixedString", TypeId::FixedString);

  addBestEffort(registry, "parseDateTimeBestEffort", TypeId::DateTime, TimeSyntax::BestEffort);
  addBestEffort(registry, "parseDateTime32BestEffort", TypeId::DateTime, TimeSyntax::BestEffort);
  addBestEffort(registry, "parseDateTime64BestEffort", date_time_64, TimeSyntax::BestEffort);
  addBestEffort(registry, "parseDateTimeBestEffortUS", TypeId::DateTime, TimeSyntax::MonthFirst);
  addBestEffort(registry, "parseDateTime64BestEffortUS", date_time_64, TimeSyntax::MonthFirst);
}
}  // namespace stoa
