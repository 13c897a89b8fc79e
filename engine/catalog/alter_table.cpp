#include "engine/catalog/alter_table.h"

#include <algorithm>
#include "common/suggest.h"
#include "engine/binder/binder.h"
#include "engine/catalog/define_table.h"
#include "engine/catalog/table_keys.h"
#include "engine/catalog/table_ttl.h"
#include "sql/formatter.h"
#include "sql/parser.h"

namespace stoa {
namespace {
using Columns = std::vector<ColumnDescription>;

Columns::iterator findColumn(Columns& columns, std::string_view name) {
  return std::find_if(columns.begin(), columns.end(), [&](const auto& column) { return column.name == name; });
}

Columns::iterator requireColumn(Columns& columns, std::string_view name, ErrorCode code) {
  if (const auto found = findColumn(columns, name); found != columns.end()) return found;
  std::vector<std::string> names;
  names.reserve(columns.size());
  for (const ColumnDescription& column : columns) names.push_back(column.name);
  throw Error(code, "The table has no column {}{}", name, suggestNearest(name, names));
}

bool hasParameter(const ast::Expr& expression, std::string_view name) {
  if (!expression.isCall("lambda") || expression.arguments.empty()) return false;
  const std::vector<ast::ExprPtr> parameters = ast::keyElements(expression.arguments[0]);
  return std::any_of(parameters.begin(), parameters.end(),
                     [&](const auto& parameter) { return parameter->name == name; });
}

ast::ExprPtr withRenamed(const ast::ExprPtr& expression, const ast::RenameColumn& rename) {
  if (hasParameter(*expression, rename.from)) return expression;
  ast::Expr copy = *expression;
  if (copy.isBareName() && copy.name == rename.from) {
    copy.name = rename.to;
    return std::make_shared<ast::Expr>(std::move(copy));
  }
  for (ast::ExprPtr& argument : copy.arguments) argument = withRenamed(argument, rename);
  if (copy.arguments == expression->arguments) return expression;
  if (hasParameter(*expression, rename.to)) {
    throw Error(ErrorCode::ALTER_OF_COLUMN_IS_FORBIDDEN, "Column {} cannot be named {}: that is a parameter in {}",
                rename.from, rename.to, formatExpression(*expression));
  }
  return std::make_shared<ast::Expr>(std::move(copy));
}

/// Has one call operator for each kind of change.
class Alterer {
 public:
  Alterer(TableDefinition& definition, const FunctionContext& context)
      : definition_(definition), columns_(definition.columns), context_(context) {}

  void operator()(const ast::AddColumn& add) {
    if (add.if_not_exists && has(add.column.name)) return;
    requireFree(add.column.name);
    ColumnDescription column = describeColumn(add.column);
    if (add.column.type.empty())
      column.type = bindExpression(*add.column.default_value, definition_.schema(), context_)->type;
    column.id = definition_.next_column_id++;
    column.added_at = std::max<UInt32>(context_.now, 1);
    placeColumn(definition_, std::move(column), add.place);
  }

  void operator()(const ast::DropColumn& drop) {
    if (drop.if_exists && !has(drop.name)) return;
    const auto dropped = requireColumn(columns_, drop.name, ErrorCode::NOT_FOUND_COLUMN_IN_BLOCK);
    if (isInKey(dropped)) {
      throw Error(ErrorCode::ALTER_OF_COLUMN_IS_FORBIDDEN, "Column {} cannot be dropped: a key reads it", drop.name);
    }
    for (const ColumnDescription& other : columns_) {
      if (other.default_expression.empty() || !reads(other.default_expression, dropped)) continue;
      throw Error(ErrorCode::ILLEGAL_COLUMN, "Column {} cannot be dropped: the DEFAULT of column {} reads it",
                  drop.name, other.name);
    }
    if (columns_.size() == 1) {
      throw Error(ErrorCode::EMPTY_LIST_OF_COLUMNS_PASSED, "Column {} is the table's last. Drop the table instead",
                  drop.name);
    }
    columns_.erase(dropped);
  }

  void operator()(const ast::RenameColumn& rename) {
    if (rename.if_exists && !has(rename.from)) return;
    const auto renamed = requireColumn(columns_, rename.from, ErrorCode::NOT_FOUND_COLUMN_IN_BLOCK);
    requireFree(rename.to);
    if (isInKey(renamed)) {
      throw Error(ErrorCode::ALTER_OF_COLUMN_IS_FORBIDDEN, "Column {} cannot be renamed: a key reads it", rename.from);
    }
    renamed->name = rename.to;
    if (const auto ttl = definition_.extras.find(kTtlExtra); ttl != definition_.extras.end()) {
      ttl->second = formatExpression(*withRenamed(parseExpression(ttl->second), rename));
    }
    for (ColumnDescription& column : columns_) {
      std::string& text = column.default_expression;
      if (!text.empty()) text = formatExpression(*withRenamed(parseExpression(text), rename));
    }
  }

  void operator()(const ast::ModifySettings& modify) { changeSettings(definition_, modify.settings); }

  void operator()(const auto& /*other*/) { throw Error(ErrorCode::NOT_IMPLEMENTED, "This ALTER is not implemented"); }

 private:
  bool has(std::string_view name) { return findColumn(columns_, name) != columns_.end(); }

  void requireFree(std::string_view name) {
    if (has(name)) throw Error(ErrorCode::DUPLICATE_COLUMN, "The table already has a column {}", name);
  }

  bool reads(const std::string& text, Columns::iterator column) const {
    const std::vector<ColumnId> inputs =
        columnsOf(*bindExpression(*parseExpression(text), definition_.schema(), context_));
    return std::find(inputs.begin(), inputs.end(), column - columns_.begin()) != inputs.end();
  }

  bool isInKey(Columns::iterator column) const {
    const auto in = [&](const KeyText& key) {
      return std::any_of(key.begin(), key.end(), [&](const std::string& element) { return reads(element, column); });
    };
    return in(definition_.partition_key) || in(definition_.sorting_key);
  }

  TableDefinition& definition_;
  Columns& columns_;
  const FunctionContext& context_;
};
}  // namespace

TableDefinition alterDefinition(TableDefinition definition, std::span<const ast::AlterTable::Change> changes,
                                const FunctionContext& context) {
  Alterer alterer(definition, context);
  for (const ast::AlterTable::Change& change : changes) std::visit(alterer, change);
  checkColumns(definition, context);
  checkKeys(definition);
  bindExpired(definition);
  return definition;
}

TableDefinition modifyColumn(TableDefinition definition, const ast::ModifyColumn& statement,
                             const FunctionContext& context) {
  const ColumnDescription given = describeColumn(statement.column);
  const auto found = requireColumn(definition.columns, given.name, ErrorCode::NOT_FOUND_COLUMN_IN_BLOCK);
  if (!statement.column.type.empty()) found->type = given.type;
  for (const auto field :
       {&ColumnDescription::default_expression, &ColumnDescription::comment, &ColumnDescription::codec}) {
    if (!(given.*field).empty()) (*found).*field = given.*field;
  }
  if (statement.place.first || !statement.place.after.empty()) {
    ColumnDescription column = std::move(*found);
    definition.columns.erase(found);
    placeColumn(definition, std::move(column), statement.place);
  }
  return alterDefinition(std::move(definition), {}, context);
}

size_t positionOfColumn(TableDefinition definition, std::string_view name, ErrorCode code) {
  return requireColumn(definition.columns, name, code) - definition.columns.begin();
}

void placeColumn(TableDefinition& definition, ColumnDescription column, const ast::ColumnPlace& place) {
  Columns& columns = definition.columns;
  auto before = place.first ? columns.begin() : columns.end();
  if (!place.after.empty()) before = requireColumn(columns, place.after, ErrorCode::NO_SUCH_COLUMN_IN_TABLE) + 1;
  columns.insert(before, std::move(column));
}
}  // namespace stoa
