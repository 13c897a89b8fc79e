#include "engine/formats/arrow/arrow_types.h"
#include <arrow/extension_type.h>
#include <arrow/type_traits.h>
#include <algorithm>
#include <optional>
#include <set>
#include "common/text/escaping.h"
#include "common/time/time_zone.h"

namespace stoa {
namespace {
using Id = arrow::Type;

constexpr size_t kMaxDepth = 30;
constexpr int kMaxWideDigits = 76;

/// An offset such as +01:00 is no zone of ours. The moments are the same in any.
std::string knownZone(const std::string& name) {
  try {
    return name.empty() ? name : TimeZone::byName(name).name();
  } catch (const Error&) {
    return "UTC";
  }
}

std::optional<DataType> scalarType(const arrow::DataType& type) {
  static constexpr std::pair<Id::type, TypeId> kPlain[] = {
      {Id::NA, TypeId::Nothing},     {Id::BOOL, TypeId::Bool},          {Id::UINT8, TypeId::UInt8},
      {Id::UINT16, TypeId::UInt16},  {Id::UINT32, TypeId::UInt32},      {Id::UINT64, TypeId::UInt64},
      {Id::INT8, TypeId::Int8},      {Id::INT16, TypeId::Int16},        {Id::INT32, TypeId::Int32},
      {Id::INT64, TypeId::Int64},    {Id::HALF_FLOAT, TypeId::Float32}, {Id::FLOAT, TypeId::Float32},
      {Id::DOUBLE, TypeId::Float64}, {Id::DATE32, TypeId::Date32},      {Id::DATE64, TypeId::Date32},
      {Id::DURATION, TypeId::Int64}, {Id::TIME32, TypeId::String},      {Id::TIME64, TypeId::String}};
  for (const auto& [theirs, ours] : kPlain) {
    if (type.id() == theirs) return ours;
  }
  if (arrow::is_base_binary_like(type.id()) || arrow::is_binary_view_like(type.id())) return TypeId::String;
  if (type.id() == Id::FIXED_SIZE_BINARY) return DataType::fixedString(type.byte_width());
  if (type.id() == Id::TIMESTAMP) {
    const auto& time = as<arrow::TimestampType>(type);
    return DataType::dateTime64(scaleOf(time.unit()), knownZone(time.timezone()));
  }
  if (!arrow::is_decimal(type.id())) return std::nullopt;
  const auto& decimal = as<arrow::DecimalType>(type);
  const int digits = std::max(decimal.precision(), decimal.scale());
  if (decimal.scale() < 0 || digits > kMaxWideDigits) return std::nullopt;
  return digits > kMaxDecimalDigits ? TypeId::String : DataType::decimal(digits, decimal.scale());
}

DataType typeOf(const arrow::DataType& declared, bool nullable, size_t depth);

/// Fields that are called 1, 2 and so on are those of a tuple without names.
DataType tupleType(const arrow::DataType& type, size_t depth) {
  std::vector<DataType> fields;
  std::vector<std::string> names;
  bool numbered = true;
  for (const auto& field : type.fields()) {
    fields.push_back(typeOf(*field->type(), field->nullable(), depth + 1));
    names.push_back(field->name());
    numbered &= field->name() == std::to_string(names.size());
  }
  const std::set<std::string_view> distinct(names.begin(), names.end());
  if (numbered || distinct.size() < names.size() || distinct.contains("")) names.clear();
  return DataType::tuple(std::move(fields), std::move(names));
}

DataType typeOf(const arrow::DataType& declared, bool nullable, size_t depth) {
  if (depth > kMaxDepth) throw Error(ErrorCode::TOO_DEEP_RECURSION, "a type nests deeper than {} levels", kMaxDepth);
  if (declared.id() == Id::EXTENSION && as<arrow::ExtensionType>(declared).extension_name() == "arrow.uuid") {
    return DataType(TypeId::UUID).withNullable(nullable);
  }
  const arrow::DataType& type = storageOf(declared);
  if (const auto scalar = scalarType(type)) return scalar->withNullable(nullable || type.id() == Id::NA);
  if (type.id() == Id::DICTIONARY) {
    const DataType entry = typeOf(*as<arrow::DictionaryType>(type).value_type(), nullable, depth + 1);
    return entry.withLowCardinality(entry.isStringOrFixedString());
  }
  if (type.id() == Id::STRUCT) return tupleType(type, depth);
  if (type.id() != Id::MAP && type.id() != Id::LIST && type.id() != Id::LARGE_LIST &&
      type.id() != Id::FIXED_SIZE_LIST) {
    throw Error(ErrorCode::NOT_IMPLEMENTED, "the type {} is not supported", quoteExcerpt(type.ToString()));
  }
  const DataType element = typeOf(*type.field(0)->type(), type.field(0)->nullable(), depth + 1);
  if (type.id() != Id::MAP) return DataType::array(element);
  return DataType::map(element.children()[0].withNullable(false), element.children()[1]);
}
}  // namespace

const arrow::DataType& storageOf(const arrow::DataType& type) {
  return type.id() == Id::EXTENSION ? storageOf(*as<arrow::ExtensionType>(type).storage_type()) : type;
}

DataType typeFromArrow(const arrow::Field& field) { return typeOf(*field.type(), field.nullable(), 0); }
}  // namespace stoa
