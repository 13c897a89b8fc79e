#include "engine/catalog/column_defaults.h"

#include <algorithm>
#include "engine/binder/binder.h"
#include "sql/parser.h"

namespace stoa {
std::vector<ColumnDefault> bindDefaults(const TableDefinition& definition, const FunctionContext& context) {
  const std::vector<ColumnDescription>& columns = definition.columns;
  const Schema schema = definition.schema();
  std::vector<ExpressionPtr> waiting(columns.size());
  size_t count = 0;
  for (size_t position = 0; position < columns.size(); ++position) {
    if (columns[position].default_expression.empty()) continue;
    const ExpressionPtr bound = bindExpression(*parseExpression(columns[position].default_expression), schema, context);
    waiting[position] = makeCast(bound, columns[position].type, context);
    ++count;
  }

  const auto is_ready = [&](const Expression& expression) {
    const std::vector<ColumnId> inputs = columnsOf(expression);
    return std::none_of(inputs.begin(), inputs.end(), [&](ColumnId input) { return waiting[input] != nullptr; });
  };
  std::vector<ColumnDefault> ordered;
  while (ordered.size() < count) {
    const size_t before = ordered.size();
    size_t stuck = 0;
    for (size_t position = 0; position < columns.size(); ++position) {
      if (!waiting[position]) continue;
      if (is_ready(*waiting[position])) {
        ordered.push_back({position, std::move(waiting[position])});
      } else {
        stuck = position;
      }
    }
    if (ordered.size() == before) {
      throw Error(ErrorCode::CYCLIC_ALIASES,
                  "The DEFAULT of column {} leads to defaults that read each other in a cycle", columns[stuck].name);
    }
  }
  return ordered;
}
}  // namespace stoa
