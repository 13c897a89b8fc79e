// Recognises columns and key elements in expressions, and derives bounds along chains of functions.
#include "engine/pruning/operands.h"
#include <algorithm>
#include "engine/catalog/merge_tree_view.h"
#include "engine/catalog/table_reader.h"
#include "engine/pruning/function_bounds.h"

namespace stoa {
namespace {
std::optional<size_t> positionIn(std::span<const ExpressionPtr> key, const Expression& expression) {
  for (size_t position = 0; position < key.size(); ++position) {
    if (sameExpression(*key[position], expression)) return position;
  }
  return std::nullopt;
}
}  // namespace

std::optional<size_t> Operands::add(const ExpressionPtr& expression) {
  if (expression->type.isNested()) return std::nullopt;
  for (size_t known = 0; known < operands_.size(); ++known) {
    if (sameExpression(*operands_[known].expression, *expression)) return known;
  }

  Operand operand{.expression = expression,
                  .partition_position = positionIn(layout_.partition_key, *expression),
                  .sorting_position = positionIn(layout_.sorting_key, *expression)};
  const size_t columns = layout_.schema.size();
  if (expression->isColumn() && expression->column < columns) {
    operand.column = expression->column;
  } else if (expression->isColumn()) {
    const NamedType& strings = layout_.schema[expression->column - columns];
    operand.argument = add(makeColumn(expression->column - columns, strings.name, strings.type));
  } else if (const ExpressionPtr argument = variableArgument(*expression)) {
    operand.argument = add(argument);
  }
  if (!operand.column && !operand.partition_position && !operand.sorting_position && !operand.argument)
    return std::nullopt;
  operands_.push_back(std::move(operand));
  return operands_.size() - 1;
}

ExpressionPtr Operands::overTableColumns(const ExpressionPtr& filter, const ScanRequest& request) const {
  return rewrite(filter, [&](const ExpressionPtr& node) -> ExpressionPtr {
    if (!node->isColumn()) return nullptr;
    const auto column = std::ranges::find(request.columns, node->column, &ScanColumn::id);
    STOA_CHECK(column != request.columns.end() && column->content != ScanColumn::Content::RowIds);
    if (column->content == ScanColumn::Content::Lengths) return lengthsOf(column->index, node->type);
    return makeColumn(column->index, layout_.schema[column->index].name, node->type);
  });
}

ExpressionPtr Operands::lengthsOf(size_t index, const DataType& type) const {
  return makeColumn(layout_.schema.size() + index, "length(" + layout_.schema[index].name + ")", type);
}

std::optional<ColumnBounds> Operands::boundsOf(size_t operand, const StoredBounds& stored) const {
  const Operand& wanted = operands_[operand];
  std::optional<ColumnBounds> bounds = stored(wanted);
  if (bounds || !wanted.argument) return bounds;
  bounds = boundsOf(*wanted.argument, stored);
  if (!bounds) return std::nullopt;
  return wanted.expression->isColumn() ? boundsOfLengths(*bounds) : boundsOfCall(*wanted.expression, *bounds);
}

bool Operands::derivesFrom(size_t operand, const std::function<bool(const Operand&)>& wanted) const {
  const Operand& first = operands_[operand];
  return wanted(first) || (first.argument && derivesFrom(*first.argument, wanted));
}
}  // namespace stoa
