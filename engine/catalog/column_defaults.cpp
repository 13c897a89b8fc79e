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
  std::vector<ExpressionPtr> aliases(columns.size());
  while (ordered.size() < count) {
    const size_t before = ordered.size();
    size_t stuck = 0;
    for (size_t position = 0; position < columns.size(); ++position) {
      if (!waiting[position]) continue;
      if (is_ready(*waiting[position])) {
        ordered.push_back({position, substituteColumns(std::exchange(waiting[position], nullptr), aliases)});
        if (columns[position].kind == ColumnKind::Alias) aliases[position] = ordered.back().expression;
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

std::vector<ExpressionPtr> bindAliases(const TableDefinition& definition, const FunctionContext& context) {
  if (std::ranges::count(definition.columns, ColumnKind::Alias, &ColumnDescription::kind) == 0) return {};
  std::vector<ExpressionPtr> aliases(definition.columns.size());
  for (const auto& [position, expression] : bindDefaults(definition, context)) {
    if (definition.columns[position].kind == ColumnKind::Alias) aliases[position] = expression;
  }
  return aliases;
}

ExpressionPtr substituteColumns(const ExpressionPtr& expression, std::span<const ExpressionPtr> values) {
  return rewrite(expression, [&](const ExpressionPtr& node) {
    return node->isColumn() && node->column < values.size() ? values[node->column] : nullptr;
  });
}
}  // namespace stoa
