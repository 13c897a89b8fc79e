#include "common/types/data_type.h"
#include <algorithm>
#include <cctype>
#include "common/types/value.h"

namespace stoa {
namespace {
struct TypeInfo {
  std::string_view name;
  PhysicalType physical;
};

/// In the order of TypeId.
constexpr TypeInfo kTypes[] = {
    {"UInt8", PhysicalType::UInt8},     {"UInt16", PhysicalType::UInt16},   {"UInt32", PhysicalType::UInt32},
    {"UInt64", PhysicalType::UInt64},   {"Int8", PhysicalType::Int8},       {"Int16", PhysicalType::Int16},
    {"Int32", PhysicalType::Int32},     {"Int64", PhysicalType::Int64},     {"Float32", PhysicalType::Float32},
    {"Float64", PhysicalType::Float64}, {"Bool", PhysicalType::UInt8},      {"String", PhysicalType::String},
    {"Date", PhysicalType::UInt16},     {"DateTime", PhysicalType::UInt32}, {"Nothing", PhysicalType::UInt8},
    {"Array", PhysicalType::List},      {"Tuple", PhysicalType::Struct},    {"Map", PhysicalType::List},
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
}  // namespace

struct DataType::Parameters {
  std::string time_zone;
  std::vector<DataType> children;
  std::vector<std::string> names;
  bool operator==(const Parameters&) const = default;
};

DataType::DataType(TypeId id, Parameters parameters)
    : id_(id), parameters_(std::make_shared<const Parameters>(std::move(parameters))) {}

DataType DataType::of(PhysicalType physical) {
  STOA_CHECK(!stoa::isNested(physical));
  return physical == PhysicalType::String ? TypeId::String : static_cast<TypeId>(physical);
}

DataType DataType::dateTime(std::string time_zone) {
  if (time_zone.empty()) return TypeId::DateTime;
  return {TypeId::DateTime, {.time_zone = std::move(time_zone)}};
}

DataType DataType::array(DataType element) { return {TypeId::Array, {.children = {std::move(element)}}}; }

DataType DataType::tuple(std::vector<DataType> fields, std::vector<std::string> names) {
  STOA_CHECK(names.empty() || names.size() == fields.size());
  return {TypeId::Tuple, {.children = std::move(fields), .names = std::move(names)}};
}

DataType DataType::map(DataType key, DataType value) {
  return {TypeId::Map, {.children = {tuple({std::move(key), std::move(value)})}}};
}

PhysicalType DataType::physical() const { return kTypes[static_cast<size_t>(id_)].physical; }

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

std::span<const DataType> DataType::children() const {
  return parameters_ ? parameters_->children : std::span<const DataType>();
}

std::span<const std::string> DataType::fieldNames() const {
  return parameters_ ? parameters_->names : std::span<const std::string>();
}

Value DataType::defaultValue() const {
  if (nullable_) return {};
  if (!isNested()) return dispatchScalar(physical(), []<class T> { return Value(T{}); });
  Value::List items;
  if (id_ == TypeId::Tuple) {
    for (const DataType& field : children()) items.push_back(field.defaultValue());
  }
  return Value(std::move(items));
}

std::string DataType::name() const {
  std::string text(kTypes[static_cast<size_t>(id_)].name);
  if (!timeZone().empty()) text += fmt::format("('{}')", timeZone());
  if (isNested()) text += listTypes(id_ == TypeId::Map ? children()[0].children() : children(), fieldNames());
  if (nullable_) text = "Nullable(" + text + ")";
  return low_cardinality_ ? "LowCardinality(" + text + ")" : text;
}

bool DataType::operator==(const DataType& other) const {
  if (id_ != other.id_ || nullable_ != other.nullable_ || low_cardinality_ != other.low_cardinality_) return false;
  return parameters_ == other.parameters_ || (parameters_ && other.parameters_ && *parameters_ == *other.parameters_);
}
}  // namespace stoa
