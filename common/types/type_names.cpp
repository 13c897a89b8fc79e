// Tables of names, by whether their case matters.
#include "common/types/type_names.h"
#include <algorithm>
#include <optional>
#include "common/suggest.h"
#include "common/text/ascii.h"

namespace stoa {
namespace {
struct TypeName {
  std::string_view name;
  TypeId id;
};

constexpr TypeName kExactNames[] = {
    {"UInt8", TypeId::UInt8},     {"UInt16", TypeId::UInt16}, {"UInt32", TypeId::UInt32},
    {"UInt64", TypeId::UInt64},   {"Int8", TypeId::Int8},     {"Int16", TypeId::Int16},
    {"Int32", TypeId::Int32},     {"Int64", TypeId::Int64},   {"Float32", TypeId::Float32},
    {"Float64", TypeId::Float64}, {"String", TypeId::String}, {"Nothing", TypeId::Nothing},
    {"Array", TypeId::Array},     {"Tuple", TypeId::Tuple},   {"Map", TypeId::Map},
    {"Enum8", TypeId::Enum8},     {"Enum16", TypeId::Enum16}, {"FixedString", TypeId::FixedString},
    {"UUID", TypeId::UUID},       {"IPv4", TypeId::IPv4},     {"IPv6", TypeId::IPv6}};

constexpr TypeName kAnyCaseNames[] = {{"Bool", TypeId::Bool},           {"BOOLEAN", TypeId::Bool},
                                      {"Date", TypeId::Date},           {"DateTime", TypeId::DateTime},
                                      {"DateTime32", TypeId::DateTime}, {"TIMESTAMP", TypeId::DateTime},
                                      {"TINYINT", TypeId::Int8},        {"INT1", TypeId::Int8},
                                      {"BYTE", TypeId::Int8},           {"SMALLINT", TypeId::Int16},
                                      {"INT", TypeId::Int32},           {"INTEGER", TypeId::Int32},
                                      {"MEDIUMINT", TypeId::Int32},     {"BIGINT", TypeId::Int64},
                                      {"SIGNED", TypeId::Int64},        {"UNSIGNED", TypeId::UInt64},
                                      {"BIT", TypeId::UInt64},          {"SET", TypeId::UInt64},
                                      {"YEAR", TypeId::UInt16},         {"FLOAT", TypeId::Float32},
                                      {"REAL", TypeId::Float32},        {"SINGLE", TypeId::Float32},
                                      {"DOUBLE", TypeId::Float64},      {"DOUBLE PRECISION", TypeId::Float64},
                                      {"Date32", TypeId::Date32},       {"DateTime64", TypeId::DateTime64},
                                      {"Enum", TypeId::Enum16},         {"BINARY", TypeId::FixedString},
                                      {"INET4", TypeId::IPv4},          {"INET6", TypeId::IPv6}};

/// With their precisions. In any case.
constexpr std::pair<std::string_view, int> kDecimalNames[] = {{"Decimal", 10},   {"DEC", 10},      {"NUMERIC", 10},
                                                              {"FIXED", 10},     {"Decimal32", 9}, {"Decimal64", 18},
                                                              {"Decimal128", 38}};

/// More names of String, in any case.
constexpr std::string_view kStringNames[] = {"BINARY LARGE OBJECT",
                                             "BINARY VARYING",
                                             "BLOB",
                                             "BYTEA",
                                             "CHAR",
                                             "CHAR LARGE OBJECT",
                                             "CHAR VARYING",
                                             "CHARACTER",
                                             "CHARACTER LARGE OBJECT",
                                             "CHARACTER VARYING",
                                             "CLOB",
                                             "LONGBLOB",
                                             "LONGTEXT",
                                             "MEDIUMBLOB",
                                             "MEDIUMTEXT",
                                             "NATIONAL CHAR",
                                             "NATIONAL CHAR VARYING",
                                             "NATIONAL CHARACTER",
                                             "NATIONAL CHARACTER LARGE OBJECT",
                                             "NATIONAL CHARACTER VARYING",
                                             "NCHAR",
                                             "NCHAR LARGE OBJECT",
                                             "NCHAR VARYING",
                                             "NVARCHAR",
                                             "TEXT",
                                             "TINYBLOB",
                                             "TINYTEXT",
                                             "VARBINARY",
                                             "VARCHAR",
                                             "VARCHAR2"};

/// ClickHouse has these.
constexpr std::string_view kMissingNames[] = {"AggregateFunction",
                                              "BFloat16",
                                              "Decimal256",
                                              "Dynamic",
                                              "Geometry",
                                              "Int128",
                                              "Int256",
                                              "JSON",
                                              "LineString",
                                              "MultiLineString",
                                              "MultiPoint",
                                              "MultiPolygon",
                                              "Nested",
                                              "Point",
                                              "Polygon",
                                              "QBit",
                                              "Ring",
                                              "SimpleAggregateFunction",
                                              "Time",
                                              "Time64",
                                              "UInt128",
                                              "UInt256",
                                              "Variant"};

std::optional<TypeId> findName(std::string_view name) {
  for (const TypeName& entry : kExactNames) {
    if (entry.name == name) return entry.id;
  }
  for (const TypeName& entry : kAnyCaseNames) {
    if (equalsIgnoringCase(entry.name, name)) return entry.id;
  }
  for (const std::string_view entry : kStringNames) {
    if (equalsIgnoringCase(entry, name)) return TypeId::String;
  }
  return std::nullopt;
}

[[noreturn]] void rejectName(std::string_view name) {
  const auto matches = [&](std::string_view missing) { return equalsIgnoringCase(missing, name); };
  if (std::ranges::any_of(kMissingNames, matches)) {
    throw Error(ErrorCode::NOT_IMPLEMENTED, "Data type {} is not supported", name);
  }
  std::vector<std::string> known = {"Nullable", "LowCardinality", "Decimal"};
  for (const TypeName& entry : kExactNames) known.emplace_back(entry.name);
  for (const TypeName& entry : kAnyCaseNames) known.emplace_back(entry.name);
  known.insert(known.end(), std::begin(kStringNames), std::end(kStringNames));
  throw Error(ErrorCode::UNKNOWN_TYPE, "Unknown data type family: {}{}", name, suggestNearest(name, known));
}

}  // namespace

DataType typeFamily(std::string_view name) {
  if (const std::optional<TypeId> id = findName(name)) return id == TypeId::DateTime64 ? DataType::dateTime64(3) : *id;
  for (const auto& [decimal, precision] : kDecimalNames) {
    if (equalsIgnoringCase(decimal, name)) return DataType::decimal(precision, 0);
  }
  for (size_t unit = 0; unit <= static_cast<size_t>(IntervalUnit::Year); ++unit) {
    DataType interval = DataType::interval(static_cast<IntervalUnit>(unit));
    if (interval.name() == name) return interval;
  }
  rejectName(name);
}

std::vector<ListedTypeName> listTypeNames() {
  std::vector<ListedTypeName> names{{"Nullable"}, {"LowCardinality"}};
  const auto add_any_case = [&](std::string_view name, TypeId id) {
    const auto* exact = std::ranges::find(kExactNames, id, &TypeName::id);
    const auto* own = exact != std::end(kExactNames) ? exact : std::ranges::find(kAnyCaseNames, id, &TypeName::id);
    const bool is_own = name.starts_with("Date") || name == "Enum" || name == own->name;
    names.push_back({std::string(name), true, std::string(is_own ? "" : own->name)});
  };
  for (const TypeName& entry : kExactNames) names.push_back({std::string(entry.name)});
  for (const TypeName& entry : kAnyCaseNames) add_any_case(entry.name, entry.id);
  for (const std::string_view name : kStringNames) add_any_case(name, TypeId::String);
  for (const auto& [name, precision] : kDecimalNames) {
    names.push_back({std::string(name), true, name.starts_with("Decimal") ? "" : "Decimal"});
  }
  for (size_t unit = 0; unit <= static_cast<size_t>(IntervalUnit::Year); ++unit) {
    names.push_back({DataType::interval(static_cast<IntervalUnit>(unit)).name()});
  }
  return names;
}
}  // namespace stoa
