// The columns that FROM offers to a query.
#include "engine/binder/source_columns.h"
#include <algorithm>
#include "sql/formatter.h"

namespace stoa {
SourceColumns::SourceColumns(const Schema& schema, BindColumn bind, ast::TableName table, std::string alias)
    : schema_(schema),
      bind_(std::move(bind)),
      table_(std::move(table)),
      alias_(std::move(alias)),
      bound_(schema.size()) {}

SourceColumns SourceColumns::byPosition(const Schema& schema) {
  return {schema, [&schema](size_t position) {
            return makeColumn(static_cast<ColumnId>(position), schema[position].name, schema[position].type);
          }};
}

std::optional<size_t> SourceColumns::find(std::string_view name) const {
  for (size_t position = 0; position < schema_.size(); ++position) {
    if (schema_[position].name == name) return position;
  }
  return std::nullopt;
}

bool SourceColumns::isNamedBy(std::span<const std::string> qualifiers) const {
  if (qualifiers.size() == 2) return qualifiers[0] == table_.database && qualifiers[1] == table_.table;
  return qualifiers.size() == 1 && (qualifiers[0] == alias_ || qualifiers[0] == table_.table);
}

const ExpressionPtr& SourceColumns::column(size_t position) {
  if (!bound_[position]) bound_[position] = bind_(position);
  return bound_[position];
}

std::vector<size_t> SourceColumns::expand(const ast::Expr& asterisk) const {
  if (!asterisk.qualifiers.empty() && !isNamedBy(asterisk.qualifiers)) {
    throw Error(ErrorCode::UNKNOWN_IDENTIFIER, "{} names no table of this query", formatExpression(asterisk));
  }
  std::vector<size_t> positions;
  positions.reserve(schema_.size());
  for (size_t position = 0; position < schema_.size() - hidden_; ++position) {
    const auto excepts = [&](const ast::ExprPtr& exception) { return exception->name == schema_[position].name; };
    if (std::none_of(asterisk.arguments.begin(), asterisk.arguments.end(), excepts)) positions.push_back(position);
  }
  return positions;
}
}  // namespace stoa
