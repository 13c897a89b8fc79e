#include "engine/catalog/merge_tree_view.h"

#include <algorithm>
#include <set>

namespace stoa {
std::vector<ColumnId> columnsOfAll(std::span<const ExpressionPtr> expressions) {
  std::set<ColumnId> ids;
  for (const ExpressionPtr& expression : expressions) {
    for (const ColumnId id : columnsOf(*expression)) ids.insert(id);
  }
  return {ids.begin(), ids.end()};
}

bool readsColumn(std::span<const ExpressionPtr> expressions, size_t position) {
  return std::ranges::count(columnsOfAll(expressions), position) > 0;
}
}  // namespace stoa
