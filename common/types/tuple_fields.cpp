#include "common/types/tuple_fields.h"
#include <algorithm>

namespace stoa {
std::vector<std::optional<size_t>> matchFields(const DataType& from, const DataType& to) {
  std::vector<std::optional<size_t>> sources(to.children().size());
  const std::span<const std::string> names = from.fieldNames();
  bool by_name = false;
  for (size_t index = 0; index < to.fieldNames().size(); ++index) {
    const auto found = std::find(names.begin(), names.end(), to.fieldNames()[index]);
    if (found == names.end()) continue;
    sources[index] = found - names.begin();
    by_name = true;
  }
  if (by_name) return sources;
  if (from.children().size() != sources.size()) {
    throw Error(ErrorCode::TYPE_MISMATCH, "Cannot convert {} to {}: they differ in size", from.name(), to.name());
  }
  for (size_t index = 0; index < sources.size(); ++index) sources[index] = index;
  return sources;
}
}  // namespace stoa
