// Finds an Enum's values by name and by number.
#pragma once
#include <optional>
#include <unordered_map>
#include "common/types/data_type.h"

namespace stoa {
/// Null if the Enum has no such value.
const EnumValue* findEnumValue(const DataType& type, Int64 number);

class EnumNames {
 public:
  explicit EnumNames(DataType type);
  /// The number with this name; failing that, the Enum's number that the text spells.
  std::optional<Int16> find(std::string_view text) const;

 private:
  DataType type_;  // Owns the names.
  std::unordered_map<std::string_view, Int16> numbers_;
};
}  // namespace stoa
