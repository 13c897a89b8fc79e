#include "engine/functions/mixed_numbers.h"
#include <algorithm>
#include "common/types/supertype.h"

namespace stoa {
DataType sharedType(std::span<const DataType> types) {
  if (const std::optional<DataType> exact = findSupertype(types)) {
    const auto first = std::ranges::find_if(types, [](const DataType& type) { return type.id() != TypeId::Nothing; });
    const bool is_bool = exact->id() == TypeId::UInt8 && first->id() == TypeId::Bool;
    return is_bool ? DataType(TypeId::Bool).withNullable(exact->isNullable()) : *exact;
  }
  const auto is_numeric = [](const DataType& type) {
    return type.isNumber() || type.isDecimal() || type.id() == TypeId::Nothing;
  };
  if (std::ranges::all_of(types, [](const DataType& type) { return type.id() == TypeId::Array; })) {
    std::vector<DataType> elements;
    for (const DataType& type : types) elements.push_back(type.children()[0]);
    const DataType element = sharedType(elements);
    const DataType wide = DataType::decimal(kMaxDecimalDigits, 0).withNullable(element.isNullable());
    return DataType::array(element.id() == TypeId::Int64 ? wide : element);
  }
  if (!std::ranges::all_of(types, is_numeric)) return supertype(types);
  const DataType nearest = std::ranges::any_of(types, &DataType::isFloat) ? TypeId::Float64 : TypeId::Int64;
  return nearest.withNullable(std::ranges::any_of(types, &DataType::isNullable));
}

ExpressionPtr checkedFor(const DataType& shared, ExpressionPtr value, const FunctionContext& context) {
  if (value->type.id() != TypeId::UInt64 || shared.id() != TypeId::Int64) return value;
  const DataType checked = DataType(TypeId::Int64).withNullable(value->type.isNullable());
  return makeCall("accurateCast", {std::move(value), makeLiteral(Value(checked.name()))}, context);
}
}  // namespace stoa
