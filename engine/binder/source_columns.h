// The columns that FROM offers to a query.
#pragma once
#include <optional>
#include "engine/expressions/expression.h"
#include "sql/ast.h"

namespace stoa {
/// A column is bound only when it is first used, so that a narrow query over a wide table stays cheap to plan.
class SourceColumns {
 public:
  using BindColumn = std::function<ExpressionPtr(size_t position)>;

  /// `schema` must outlive this. Columns may be qualified by `table`, with or without its database, or by `alias`.
  SourceColumns(const Schema& schema, BindColumn bind, ast::TableName table = {}, std::string alias = {});

  /// Columns whose ColumnIds are their positions.
  static SourceColumns byPosition(const Schema& schema);
  /// Leaves the last `count` columns out of `*`.
  void hideLast(size_t count) { hidden_ = count; }

  const Schema& schema() const { return schema_; }
  std::optional<size_t> find(std::string_view name) const;
  bool isNamedBy(std::span<const std::string> qualifiers) const;
  const ExpressionPtr& column(size_t position);
  /// The positions that `*` or `t.*` stands for, without those after EXCEPT.
  std::vector<size_t> expand(const ast::Expr& asterisk) const;

 private:
  const Schema& schema_;
  BindColumn bind_;
  ast::TableName table_;
  std::string alias_;
  std::vector<ExpressionPtr> bound_;
  size_t hidden_ = 0;
};
}  // namespace stoa
