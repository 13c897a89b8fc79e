// Numbers are found by bisection, and names by hash.
#include "common/types/enum_names.h"

#include <algorithm>
#include "common/text/scalar_parsing.h"

namespace stoa {
const EnumValue* findEnumValue(const DataType& type, Int64 number) {
  const std::span<const EnumValue> values = type.enumValues();
  const auto found = std::ranges::lower_bound(values, number, {}, &EnumValue::number);
  return found != values.end() && found->number == number ? &*found : nullptr;
}

EnumNames::EnumNames(DataType type) : type_(std::move(type)) {
  for (const EnumValue& value : type_.enumValues()) numbers_.emplace(value.name, value.number);
}

std::optional<Int16> EnumNames::find(std::string_view text) const {
  if (const auto found = numbers_.find(text); found != numbers_.end()) return found->second;
  Int16 number = 0;
  return parseNumber(text, number) && findEnumValue(type_, number) ? std::optional(number) : std::nullopt;
}
}  // namespace stoa
