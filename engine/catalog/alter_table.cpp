#include "engine/catalog/alter_table.h"

#include <algorithm>
#include "engine/binder/binder.h"
#include "engine/catalog/column_codecs.h"
#include "engine/catalog/define_table.h"
#include "engine/catalog/table_engines.h"
#include "engine/catalog/table_keys.h"
#include "engine/catalog/table_ttl.h"
#include "sql/formatter.h"
#include "sql/parser.h"

namespace stoa {
namespace {
/// Where a column or an index goes. `position_of` finds the one after AFTER.
template <class Item, class Find>
void place(std::vector<Item>& items, Item item, const ast::ColumnPlace& where, const Find& position_of) {
  const size_t position = where.first ? 0 : where.after.empty() ? items.size() : position_of(where.after) + 1;
  items.insert(items.begin() + static_cast<std::ptrdiff_t>(position), std::move(item));
}

void placeColumn(TableDefinition& definition, ColumnDescription column, const ast::ColumnPlace& where) {
  place(definition.columns, std::move(column), where,
        [&](std::string_view name) { return definition.requireColumn(name, ErrorCode::NO_SUCH_COLUMN_IN_TABLE); });
}

/// As a column that no part has yet.
void renew(ColumnDescription& column, TableDefinition& definition, const FunctionContext& context) {
  column.id = definition.next_column_id++;
  column.added_at = std::max<UInt32>(context.now, 1);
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
  Alterer(TableDefinition& definition, const FunctionContext& context) : definition_(definition), context_(context) {}

  void operator()(const ast::AddColumn& add) {
    if (add.if_not_exists && has(add.column.name)) return;
    requireFree(add.column.name);
    ColumnDescription column = describeColumn(add.column);
    if (add.column.type.empty())
      column.type = bindExpression(*add.column.default_value, definition_.schema(), context_)->type;
    column.codec = checkedCodecs(column);
    renew(column, definition_, context_);
    placeColumn(definition_, std::move(column), add.place);
  }

  void operator()(const ast::DropColumn& drop) {
    if (drop.if_exists && !has(drop.name)) return;
    const size_t dropped = movableColumn(drop.name, "dropped");
    for (const ColumnDescription& other : columns_) {
      if (other.default_expression.empty() || !reads({other.default_expression}, dropped)) continue;
      throw Error(ErrorCode::ILLEGAL_COLUMN, "Column {} cannot be dropped: the {} of column {} reads it", drop.name,
                  other.kindName(), other.name);
    }
    for (const IndexDescription& index : indexes_) {
      if (!reads(index.elements, dropped)) continue;
      throw Error(ErrorCode::UNKNOWN_IDENTIFIER, "Column {} cannot be dropped: index {} reads it", drop.name,
                  index.name);
    }
    if (columns_.size() == 1) {
      throw Error(ErrorCode::EMPTY_LIST_OF_COLUMNS_PASSED, "Column {} is the table's last. Drop the table instead",
                  drop.name);
    }
    columns_.erase(columns_.begin() + static_cast<std::ptrdiff_t>(dropped));
  }

  void operator()(const ast::RenameColumn& rename) {
    if (rename.if_exists && !has(rename.from)) return;
    if (has(rename.from)) requireFree(rename.to);
    columns_[movableColumn(rename.from, "renamed")].name = rename.to;
    const auto follow = [&](std::string& text) {
      if (!text.empty()) text = formatExpression(*withRenamed(parseExpression(text), rename));
    };
    if (const auto ttl = definition_.extras.find(kTtlExtra); ttl != definition_.extras.end()) follow(ttl->second);
    for (ColumnDescription& column : columns_) follow(column.default_expression);
    for (IndexDescription& index : indexes_) std::ranges::for_each(index.elements, follow);
  }

  void operator()(const ast::ModifySettings& modify) { changeSettings(definition_, modify.settings); }

  void operator()(const ast::AddIndex& add) {
    if (add.if_not_exists && hasIndex(add.index.name)) return;
    IndexDescription index = describeIndex(add.index);
    index.id = definition_.next_column_id++;
    place(indexes_, std::move(index), add.place,
          [&](std::string_view name) { return requireIndex(definition_, name); });
  }

  void operator()(const ast::DropIndex& drop) {
    if (drop.if_exists && !hasIndex(drop.name)) return;
    indexes_.erase(indexes_.begin() + static_cast<std::ptrdiff_t>(requireIndex(definition_, drop.name)));
  }

  void operator()(const ast::SetComment& set) {
    if (set.column.empty()) {
      definition_.comment = set.comment;
    } else if (!set.if_exists || has(set.column)) {
      columns_[definition_.requireColumn(set.column, ErrorCode::NOT_FOUND_COLUMN_IN_BLOCK)].comment = set.comment;
    }
  }

  void operator()(const ast::ModifyQuery& /*modify*/) {
    throw Error(ErrorCode::NOT_IMPLEMENTED, "MODIFY QUERY together with other commands is not implemented");
  }

 private:
  bool has(std::string_view name) const { return definition_.findColumn(name).has_value(); }
  bool hasIndex(std::string_view name) const { return std::ranges::count(indexes_, name, &IndexDescription::name) > 0; }

  void requireFree(std::string_view name) const {
    if (has(name)) throw Error(ErrorCode::DUPLICATE_COLUMN, "The table already has a column {}", name);
  }

  bool reads(const KeyText& texts, size_t position) const {
    return std::ranges::any_of(texts, [&](const std::string& text) {
      return readsColumn({{bindExpression(*parseExpression(text), definition_.schema(), context_)}}, position);
    });
  }

  /// The position of a column that neither a key nor the engine names.
  size_t movableColumn(std::string_view name, std::string_view change) const {
    const size_t position = definition_.requireColumn(name, ErrorCode::NOT_FOUND_COLUMN_IN_BLOCK);
    const bool in_key = reads(definition_.partition_key, position) || reads(definition_.sorting_key, position);
    if (!in_key && !reads(definition_.engine_arguments, position)) return position;
    throw Error(ErrorCode::ALTER_OF_COLUMN_IS_FORBIDDEN, "Column {} cannot be {}: {} reads it", name, change,
                in_key ? "a key" : "the engine");
  }

  TableDefinition& definition_;
  std::vector<ColumnDescription>& columns_ = definition_.columns;
  std::vector<IndexDescription>& indexes_ = definition_.indexes;
  const FunctionContext& context_;
};

void removeProperty(ColumnDescription& column, std::string_view property) {
  std::string& text = property == "COMMENT" ? column.comment
                      : property == "CODEC" ? column.codec
                                            : column.default_expression;
  const bool is_expression = &text == &column.default_expression;
  if (is_expression ? column.kindName() != property : text.empty()) {
    throw Error(ErrorCode::BAD_ARGUMENTS, "Column {} has no {} to remove", column.name, property);
  }
  text.clear();
  if (is_expression) column.kind = ColumnKind::Ordinary;
}

/// The filters that parts have for an index over an ALIAS column are of no use once that means something else.
void renewChangedIndexes(const TableDefinition& before, TableDefinition& after) {
  if (before.indexes.empty()) return;
  const MergeTreeLayout old_layout = bindLayout("", before);
  const MergeTreeLayout new_layout = bindLayout("", after);
  const auto same_text = [](const ExpressionPtr& left, const ExpressionPtr& right) {
    return left->type == right->type && toString(*left) == toString(*right);
  };
  for (size_t number = 0; number < new_layout.skip_indexes.size(); ++number) {
    const SkipIndex& index = new_layout.skip_indexes[number];
    if (std::ranges::equal(index.elements, old_layout.skip_indexes[number].elements, same_text)) continue;
    after.indexes[requireIndex(after, index.name)].id = after.next_column_id++;
  }
}
}  // namespace

TableDefinition alterDefinition(TableDefinition definition, std::span<const ast::AlterTable::Change> changes,
                                const FunctionContext& context) {
  const bool is_only_a_query = !definition.view.query.empty() && !engineOf(definition).hasParts();
  Alterer alterer(definition, context);
  for (const ast::AlterTable::Change& change : changes) {
    if (is_only_a_query && !std::holds_alternative<ast::SetComment>(change)) {
      throw Error(ErrorCode::NOT_IMPLEMENTED, "A view's columns follow from its query, so they cannot be altered");
    }
    std::visit(alterer, change);
  }
  checkDefinition(definition, context);
  return definition;
}

TableDefinition modifyColumn(const TableDefinition& before, const ast::ModifyColumn& statement,
                             const FunctionContext& context) {
  TableDefinition definition = before;
  const ColumnDescription given = describeColumn(statement.column);
  const size_t position = definition.requireColumn(given.name, ErrorCode::NOT_FOUND_COLUMN_IN_BLOCK);
  ColumnDescription& column = definition.columns[position];
  if (!statement.column.type.empty()) column.type = given.type;
  if (!given.kindName().empty()) column.kind = given.kind;
  for (const auto field :
       {&ColumnDescription::default_expression, &ColumnDescription::comment, &ColumnDescription::codec}) {
    if (!(given.*field).empty()) column.*field = given.*field;
  }
  if (!given.codec.empty()) column.codec = checkedCodecs(column);
  if (!statement.remove.empty()) removeProperty(column, statement.remove);
  if (column.isStored() != before.columns[position].isStored()) renew(column, definition, context);
  if (statement.place.first || !statement.place.after.empty()) {
    ColumnDescription moved = std::move(column);
    definition.columns.erase(definition.columns.begin() + static_cast<std::ptrdiff_t>(position));
    placeColumn(definition, std::move(moved), statement.place);
  }
  checkDefinition(definition, context);
  renewChangedIndexes(before, definition);
  return definition;
}

size_t requireIndex(const TableDefinition& definition, std::string_view name) {
  const auto found = std::ranges::find(definition.indexes, name, &IndexDescription::name);
  if (found == definition.indexes.end()) throw Error(ErrorCode::BAD_ARGUMENTS, "The table has no index {}", name);
  return found - definition.indexes.begin();
}
}  // namespace stoa
