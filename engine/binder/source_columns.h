// The columns that FROM offers to a query, and the names by which they go.
#pragma once
#include <optional>
#include "engine/expressions/expression.h"
#include "sql/ast.h"

namespace stoa {
/// A column is bound only when it is first used, so that a narrow query over a wide table stays cheap to plan.
class SourceColumns {
 public:
  using BindColumn = std::function<ExpressionPtr(size_t position)>;
  using Qualifiers = std::span<const std::string>;

  struct Table {
    ast::TableName name;
    std::string alias;
    /// Its columns keep their bare names in a result, even if another table has the same.
    bool preferred = false;
  };
  struct Naming {
    std::optional<UInt16> table = 0;  ///< None for a column that USING or ARRAY JOIN makes.
    bool bare = true;                 ///< Its name alone finds it.
    bool in_star = true;
    bool in_table_star = true;
  };
  struct Column {
    NamedType column;
    Naming naming;
    std::function<ExpressionPtr()> bind;
  };
  /// Columns in a form that joins can rearrange.
  struct List {
    std::vector<Table> tables;
    std::vector<Column> columns;
  };

  /// `schema` must outlive this. Columns may be qualified by `table`, with or without its database, or by `alias`.
  SourceColumns(const Schema& schema, BindColumn bind, ast::TableName table = {}, std::string alias = {});
  explicit SourceColumns(List list);
  /// Columns whose ColumnIds are their positions.
  static SourceColumns byPosition(const Schema& schema);

  /// Leaves the last `count` columns out of `*`.
  void hideLast(size_t count);
  void hide(size_t position) { naming_[position].in_star = naming_[position].in_table_star = false; }
  /// This must outlive the list, and stay where it is.
  List list();

  const Schema& schema() const { return *schema_; }
  /// Throws AMBIGUOUS_IDENTIFIER if several tables have the name.
  std::optional<size_t> find(std::string_view name) const;
  std::optional<size_t> find(Qualifiers table, std::string_view name) const;
  bool isNamedBy(Qualifiers qualifiers) const { return findTable(qualifiers).has_value(); }
  const ExpressionPtr& column(size_t position);
  /// The positions that `*` or `t.*` stands for.
  std::vector<size_t> expand(const ast::Expr& asterisk) const;

  /// What stands before the column's name in a result: as many of the `written` qualifiers, or else of its table's,
  /// as tell it from other columns and from an alias of its name, each with its dot.
  std::string prefixOf(size_t position, bool hidden_by_alias, Qualifiers written = {}) const;

 private:
  std::optional<UInt16> findTable(Qualifiers qualifiers) const;
  bool needsQualifier(size_t position) const;

  std::shared_ptr<const Schema> own_schema_;
  const Schema* schema_;
  BindColumn bind_;
  std::vector<Table> tables_;
  std::vector<Naming> naming_;
  std::vector<ExpressionPtr> bound_;
};
}  // namespace stoa
