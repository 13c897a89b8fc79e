// The names of types: ClickHouse's, and those that it takes from other dialects.
#pragma once
#include <string_view>
#include "common/types/data_type.h"

namespace stoa {
/// What a name stands for before its arguments are read. A Decimal has the precision that its name implies, and a
/// DateTime64 the usual scale; other types with arguments are a bare TypeId. Throws for a name that Stoa lacks.
DataType typeFamily(std::string_view name);

struct ListedTypeName {
  std::string name;
  bool any_case = false;
  std::string alias_to;  ///< Empty for a type's own name.
};
std::vector<ListedTypeName> listTypeNames();
}  // namespace stoa
