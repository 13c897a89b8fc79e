// ClickHouse's rules for the least supertype.
#include "common/types/supertype.h"
#include <algorithm>
#include "common/types/decimal.h"

namespace stoa {
namespace {
using Types = std::span<const DataType>;

std::optional<DataType> numberSupertype(Types types) {
  size_t signed_bytes = 0;
  size_t unsigned_bytes = 0;
  size_t float_bytes = 0;
  for (const DataType& type : types) {
    size_t& bytes = type.isFloat()                            ? float_bytes
                    : type.isSignedInteger() || type.isEnum() ? signed_bytes
                                                              : unsigned_bytes;
    bytes = std::max(bytes, widthOf(type.physical()));
  }
  if (float_bytes > 0) {  // A float holds the integers of half its width.
    const size_t bytes = std::max({float_bytes, 2 * signed_bytes, 2 * unsigned_bytes});
    if (bytes > 8) return std::nullopt;
    return bytes == 8 ? TypeId::Float64 : TypeId::Float32;
  }
  if (signed_bytes == 0) return integerType(false, unsigned_bytes);
  if (unsigned_bytes == 8) return std::nullopt;
  return integerType(true, std::max(signed_bytes, 2 * unsigned_bytes));
}

/// As wide as the widest Decimal, or wider if the integers need it.
std::optional<DataType> decimalSupertype(Types types) {
  constexpr int kIntegerDigits[] = {3, 5, 10, 20, 3, 5, 10, 19};  // By PhysicalType.
  int scale = 0;
  int precision = 0;
  int whole_digits = 0;
  for (const DataType& type : types) {
    if (!type.isDecimal() && !type.isInteger()) return std::nullopt;
    scale = std::max(scale, type.scale());
    precision = std::max(precision, type.precision());
    if (type.isInteger()) whole_digits = std::max(whole_digits, kIntegerDigits[static_cast<size_t>(type.physical())]);
  }
  if (scale == 0 && (whole_digits == 10 || whole_digits == 19) &&
      std::ranges::none_of(types, [](const DataType& type) { return type.id() == TypeId::UInt32; })) {
    --whole_digits;  // Without a scale, a signed integer is stored as it is.
  }
  precision = std::clamp(scale + whole_digits, precision, kMaxDecimalDigits);
  return widestDecimal(DataType::decimal(precision, 0).physical(), scale);
}

DataType timeSupertype(Types types) {
  if (std::ranges::all_of(types, &DataType::isDate)) return TypeId::Date32;
  const auto like_first = [&](const DataType& type) {
    return type.id() == types[0].id() && type.scale() == types[0].scale();
  };
  if (std::ranges::all_of(types, like_first)) return types[0];
  const DataType* finest = nullptr;
  for (const DataType& type : types) {
    if (type.id() == TypeId::DateTime64 && (!finest || type.scale() >= finest->scale())) finest = &type;
  }
  if (finest) return *finest;
  if (std::ranges::count(types, TypeId::Date32, &DataType::id) > 0) return DataType::dateTime64(0);
  return *std::ranges::find(types, TypeId::DateTime, &DataType::id);
}

/// Months have no fixed number of days.
std::optional<DataType> intervalSupertype(Types types) {
  const auto [shortest, longest] = std::ranges::minmax(types, {}, &DataType::intervalUnit);
  const bool mixed = shortest.intervalUnit() < IntervalUnit::Month && longest.intervalUnit() >= IntervalUnit::Month;
  return mixed ? std::nullopt : std::optional(shortest);
}

std::optional<DataType> nestedSupertype(Types types) {
  const DataType& first = types.front();
  std::vector<DataType> children;
  for (size_t child = 0; child < first.children().size(); ++child) {
    std::vector<DataType> candidates;
    for (const DataType& type : types) {
      if (type.children().size() != first.children().size()) return std::nullopt;
      candidates.push_back(type.children()[child]);
    }
    std::optional<DataType> shared = findSupertype(candidates);
    if (!shared) return std::nullopt;
    children.push_back(std::move(*shared));
  }
  if (first.id() == TypeId::Array) return DataType::array(children[0]);
  if (first.id() == TypeId::Map) return DataType::map(children[0].children()[0], children[0].children()[1]);
  if (children.empty()) return std::nullopt;  // The types differ, so another tuple has fields.
  const std::span<const std::string> names = first.fieldNames();
  const auto same_names = [&](const DataType& type) { return std::ranges::equal(type.fieldNames(), names); };
  if (!std::ranges::all_of(types, same_names)) return DataType::tuple(std::move(children));
  return DataType::tuple(std::move(children), {names.begin(), names.end()});
}

/// For types that are not Nullable, LowCardinality or Nothing.
std::optional<DataType> plainSupertype(Types types) {
  if (types.empty()) return TypeId::Nothing;
  const DataType& first = types.front();
  if (std::ranges::all_of(types, [&](const DataType& type) { return type == first; })) return first;
  const auto is_numeric = [](const DataType& type) {
    return type.isNumber() || type.isEnum() || type.id() == TypeId::IPv4;
  };
  const auto is_text = [](const DataType& type) { return type.isStringOrFixedString() || type.isEnum(); };
  const auto same_id = [&](const DataType& type) { return type.id() == first.id(); };
  if (std::ranges::all_of(types, is_numeric)) return numberSupertype(types);
  if (std::ranges::all_of(types, is_text)) return TypeId::String;
  if (std::ranges::any_of(types, &DataType::isDecimal)) return decimalSupertype(types);
  if (std::ranges::all_of(types, &DataType::isDateOrTime)) return timeSupertype(types);
  if (first.id() == TypeId::Interval && std::ranges::all_of(types, same_id)) return intervalSupertype(types);
  if (first.isNested() && std::ranges::all_of(types, same_id)) return nestedSupertype(types);
  return std::nullopt;
}
}  // namespace

std::optional<DataType> findSupertype(Types types) {
  std::vector<DataType> plain;
  bool low_cardinality = true;
  for (const DataType& type : types) {
    if (type.id() == TypeId::Nothing) continue;
    plain.push_back(type.plain());
    low_cardinality &= type.isLowCardinality();
  }
  const std::optional<DataType> shared = plainSupertype(plain);
  const bool nullable = std::ranges::any_of(types, &DataType::isNullable);
  if (!shared || (nullable && shared->isNested())) return std::nullopt;
  return shared->withNullable(nullable).withLowCardinality(low_cardinality && !plain.empty());
}

DataType supertype(Types types) {
  if (std::optional<DataType> shared = findSupertype(types)) return std::move(*shared);
  std::string names;
  for (const DataType& type : types) names += (names.empty() ? "" : ", ") + type.name();
  throw Error(ErrorCode::NO_COMMON_TYPE, "There is no supertype for types {}: no type holds all their values", names);
}

DataType integerType(bool is_signed, size_t bytes) {
  return dispatchWidth(std::min<size_t>(bytes, 8), [&]<class T> {
    return DataType::of(is_signed ? physicalTypeOf<std::make_signed_t<T>>() : physicalTypeOf<T>());
  });
}
}  // namespace stoa
