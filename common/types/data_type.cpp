#include "common/types/data_type.h"
#include <algorithm>
#include <array>
#include <cctype>
#include "common/text/escaping.h"
#include "common/types/value.h"

namespace stoa {
namespace {
struct TypeInfo {
  std::string_view name;
  PhysicalType physical;
};

/// In the order of TypeId.
constexpr TypeInfo kTypes[] = {
    {"UInt8", PhysicalType::UInt8},      {"UInt16", PhysicalType::UInt16},      {"UInt32", PhysicalType::UInt32},
    {"UInt64", PhysicalType::UInt64},    {"Int8", PhysicalType::Int8},          {"Int16", PhysicalType::Int16},
    {"Int32", PhysicalType::Int32},      {"Int64", PhysicalType::Int64},        {"Float32", PhysicalType::Float32},
    {"Float64", PhysicalType::Float64},  {"Bool", PhysicalType::UInt8},         {"String", PhysicalType::String},
    {"Date", PhysicalType::UInt16},      {"DateTime", PhysicalType::UInt32},    {"Date32", PhysicalType::Int32},
    {"DateTime64", PhysicalType::Int64}, {"Decimal", PhysicalType::Int128},     {"Enum8", PhysicalType::Int8},
    {"Enum16", PhysicalType::Int16},     {"FixedString", PhysicalType::String}, {"UUID", PhysicalType::UInt128},
    {"IPv4", PhysicalType::UInt32},      {"IPv6", PhysicalType::UInt128},       {"Interval", PhysicalType::Int64},
    {"Nothing", PhysicalType::UInt8},    {"Array", PhysicalType::List},         {"Tuple", PhysicalType::Struct},
    {"Map", PhysicalType::List},
};

std::string quoteField(const std::string& name) {
  const auto is_word = [](unsigned char c) { return std::isalnum(c) || c == '_'; };
  if (!name.empty() && !std::isdigit(static_cast<unsigned char>(name[0])) &&
      std::all_of(name.begin(), name.end(), is_word)) {
    return name;
  }
  std::string quoted = "`";
  for (const char c : name) {
    if (c == '`' || c == '\\') quoted += '\\';
    quoted += c;
  }
  return quoted + '`';
}

std::string listTypes(std::span<const DataType> types, std::span<const std::string> names) {
  std::string text = "(";
  for (size_t i = 0; i < types.size(); ++i) {
    if (i > 0) text += ", ";
    if (!names.empty()) text += quoteField(names[i]) + ' ';
    text += types[i].name();
  }
  return text + ')';
}

std::string listEnumValues(std::span<const EnumValue> values) {
  std::string text;
  for (const EnumValue& value : values)
    text += fmt::format("{}{} = {}", text.empty() ? "(" : ", ", quoteString(value.name), value.number);
  return text + ')';
}

int checkedRange(Int64 number, Int64 min, Int64 max, std::string_view what) {
  if (number >= min && number <= max) return static_cast<int>(number);
  throw Error(ErrorCode::ARGUMENT_OUT_OF_BOUND, "{} must be from {} to {}, not {}", what, min, max, number);
}
}  // namespace

std::string_view unitName(IntervalUnit unit) {
  constexpr std::string_view kNames[] = {"Nanosecond", "Microsecond", "Millisecond", "Second",  "Minute", "Hour",
                                         "Day",        "Week",        "Month",       "Quarter", "Year"};
  return kNames[static_cast<size_t>(unit)];
}

Int128 powerOfTen(int exponent) {
  static constexpr auto kPowers = [] {
    std::array<Int128, kMaxDecimalDigits + 1> powers{1};
    for (size_t i = 1; i < powers.size(); ++i) powers[i] = powers[i - 1] * 10;
    return powers;
  }();
  return kPowers.at(exponent);
}

struct DataType::Parameters {
  int size = 0;  ///< A Decimal's digits, or a FixedString's bytes.
  int scale = 0;
  IntervalUnit unit = IntervalUnit::Second;
  std::vector<EnumValue> enum_values;
  std::string time_zone;
  std::vector<DataType> children;
  std::vector<std::string> names;
  bool operator==(const Parameters&) const = default;
};

DataType::DataType(TypeId id, Parameters parameters)
    : id_(id), parameters_(std::make_shared<const Parameters>(std::move(parameters))) {}

DataType DataType::of(PhysicalType physical) {
  STOA_CHECK(stoa::isNumber(physical) || physical == PhysicalType::String);
  return physical == PhysicalType::String ? TypeId::String : static_cast<TypeId>(physical);
}

DataType DataType::dateTime(std::string time_zone) {
  if (time_zone.empty()) return TypeId::DateTime;
  return {TypeId::DateTime, {.time_zone = std::move(time_zone)}};
}

DataType DataType::dateTime64(Int64 scale, std::string time_zone) {
  return {TypeId::DateTime64,
          {.scale = checkedRange(scale, 0, 9, "The scale of a DateTime64"), .time_zone = std::move(time_zone)}};
}

DataType DataType::decimal(Int64 precision, Int64 scale) {
  return {TypeId::Decimal,
          {.size = checkedRange(precision, 1, kMaxDecimalDigits, "The precision of a Decimal"),
           .scale = checkedRange(scale, 0, precision, "The scale of this Decimal")}};
}

DataType DataType::fixedString(Int64 length) {
  return {TypeId::FixedString, {.size = checkedRange(length, 1, 0xFFFFFF, "The length of a FixedString")}};
}

DataType DataType::enumeration(TypeId id, std::vector<EnumValue> values) {
  STOA_CHECK(!values.empty());
  std::ranges::sort(values, {}, &EnumValue::number);
  return {id, {.enum_values = std::move(values)}};
}

DataType DataType::interval(IntervalUnit unit) { return {TypeId::Interval, {.unit = unit}}; }

DataType DataType::array(DataType element) { return {TypeId::Array, {.children = {std::move(element)}}}; }

DataType DataType::tuple(std::vector<DataType> fields, std::vector<std::string> names) {
  STOA_CHECK(names.empty() || names.size() == fields.size());
  return {TypeId::Tuple, {.children = std::move(fields), .names = std::move(names)}};
}

DataType DataType::map(DataType key, DataType value) {
  return {TypeId::Map, {.children = {tuple({std::move(key), std::move(value)})}}};
}

PhysicalType DataType::physical() const {
  if (isDecimal() && precision() <= 18) return precision() <= 9 ? PhysicalType::Int32 : PhysicalType::Int64;
  return kTypes[static_cast<size_t>(id_)].physical;
}

DataType DataType::withNullable(bool nullable) const {
  DataType type = *this;
  type.nullable_ = nullable;
  return type;
}

DataType DataType::withLowCardinality(bool low_cardinality) const {
  DataType type = *this;
  type.low_cardinality_ = low_cardinality;
  return type;
}

std::string_view DataType::timeZone() const { return parameters_ ? parameters_->time_zone : std::string_view(); }

int DataType::precision() const { return parameters_ ? parameters_->size : 0; }

int DataType::scale() const { return parameters_ ? parameters_->scale : 0; }

size_t DataType::length() const { return precision(); }

IntervalUnit DataType::intervalUnit() const { return parameters_ ? parameters_->unit : IntervalUnit::Second; }

std::span<const EnumValue> DataType::enumValues() const {
  return parameters_ ? parameters_->enum_values : std::span<const EnumValue>();
}

std::span<const DataType> DataType::children() const {
  return parameters_ ? parameters_->children : std::span<const DataType>();
}

std::span<const std::string> DataType::fieldNames() const {
  return parameters_ ? parameters_->names : std::span<const std::string>();
}

Value DataType::defaultValue() const {
  if (nullable_) return {};
  if (isEnum()) return Value(enumValues().front().number);
  if (id_ == TypeId::FixedString) return Value(std::string(length(), '\0'));
  if (!isNested()) return dispatchScalar(physical(), []<class T> { return Value(T{}); });
  Value::List items;
  if (id_ == TypeId::Tuple) {
    for (const DataType& field : children()) items.push_back(field.defaultValue());
  }
  return Value(std::move(items));
}

std::string DataType::name() const {
  std::string text(kTypes[static_cast<size_t>(id_)].name);
  if (id_ == TypeId::DateTime64) {
    text += timeZone().empty() ? fmt::format("({})", scale()) : fmt::format("({}, '{}')", scale(), timeZone());
  } else if (!timeZone().empty()) {
    text += fmt::format("('{}')", timeZone());
  }
  if (isDecimal()) text += fmt::format("({}, {})", precision(), scale());
  if (isEnum()) text += listEnumValues(enumValues());
  if (id_ == TypeId::FixedString) text += fmt::format("({})", length());
  if (id_ == TypeId::Interval) text += unitName(intervalUnit());
  if (isNested()) text += listTypes(id_ == TypeId::Map ? children()[0].children() : children(), fieldNames());
  if (nullable_) text = "Nullable(" + text + ")";
  return low_cardinality_ ? "LowCardinality(" + text + ")" : text;
}

DataType DataType::asStored(bool stored) const {
  DataType marked = *this;
  marked.stored_ = stored;
  return marked;
}

bool DataType::operator==(const DataType& other) const {
  if (id_ != other.id_ || nullable_ != other.nullable_ || low_cardinality_ != other.low_cardinality_) return false;
  return parameters_ == other.parameters_ || (parameters_ && other.parameters_ && *parameters_ == *other.parameters_);
}
}  // namespace stoa
