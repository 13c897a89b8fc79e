#include "sql/table_rewriter.h"

#include <algorithm>
#include <utility>

namespace stoa {
namespace {
constexpr std::string_view kInFunctions[] = {"in", "notIn", "globalIn", "globalNotIn", "nullIn", "notNullIn"};

class TableRewriter {
 public:
  explicit TableRewriter(const std::function<void(TableMention&)>& visit) : visit_(visit) {}

  void rewrite(ast::SelectPtr& query) {
    ast::Select select = *query;
    const size_t outer_names = subquery_names_.size();
    for (ast::Select::NamedSubquery& named : select.with_subqueries) {
      if (named.recursive) subquery_names_.push_back(named.name);
      rewrite(named.query);
      subquery_names_.push_back(named.name);
    }
    if (select.set_operation) rewriteAll(select.set_operation->operands);
    if (select.from) rewrite(*select.from);
    for (ast::Join& join : select.joins) {
      if (join.kind != ast::Join::Kind::Array && join.kind != ast::Join::Kind::LeftArray) rewrite(join.source);
      rewrite(join.on);
      rewriteAll(join.columns);
    }
    rewriteClauses(select);
    subquery_names_.resize(outer_names);
    query = std::make_shared<const ast::Select>(std::move(select));
  }

 private:
  template <class Item>
  void rewriteAll(std::vector<Item>& items) {
    for (Item& item : items) rewrite(item);
  }

  void rewriteClauses(ast::Select& select) {
    for (auto* list : {&select.with_aliases, &select.columns, &select.group_by}) rewriteAll(*list);
    for (auto* one :
         {&select.prewhere, &select.where, &select.having, &select.qualify, &select.limit, &select.offset}) {
      rewrite(*one);
    }
    for (ast::Select::NamedWindow& named : select.windows) rewrite(named.window);
    rewriteAll(select.order_by);
    if (select.interpolate) {
      for (ast::Select::Interpolation& one : *select.interpolate) rewrite(one.value);
    }
    if (!select.limit_by) return;
    for (auto* one : {&select.limit_by->limit, &select.limit_by->offset}) rewrite(*one);
    rewriteAll(select.limit_by->keys);
  }

  void rewrite(ast::Window& window) {
    rewriteAll(window.partition_by);
    rewriteAll(window.order_by);
  }

  void rewrite(ast::OrderKey& key) {
    rewrite(key.expression);
    if (!key.fill) return;
    for (auto* one : {&key.fill->from, &key.fill->to, &key.fill->step, &key.fill->staleness}) rewrite(*one);
  }

  void rewrite(ast::TableSource& source) {
    if (source.subquery) return rewrite(source.subquery);
    if (!source.function) return mention(source.name, false);
    rewrite(source.function);
    if (!source.name.table.empty()) return mention(source.name, false);
    if (source.function->isCall("merge")) rewriteMerge(source.function);
  }

  void rewriteMerge(ast::ExprPtr& call) {
    std::vector<ast::ExprPtr> arguments = call->arguments;
    if (arguments.size() == 1) arguments.insert(arguments.begin(), ast::makeCall("currentDatabase", {}));
    if (arguments.size() != 2) return;
    const bool is_named = arguments[0]->value.kind() == Value::Kind::String;
    if (!is_named && !arguments[0]->isCall("currentDatabase")) return;
    TableMention database{{is_named ? arguments[0]->value.string() : ""}, in_expression_};
    visit_(database);
    arguments[0] = ast::makeLiteral(Value(database.name.database));
    call = ast::makeCall("merge", std::move(arguments));
  }

  void rewrite(ast::ExprPtr& expression) {
    if (!expression || (expression->arguments.empty() && !expression->subquery && !expression->window)) return;
    ast::Expr copy = *expression;
    rewriteAll(copy.arguments);
    const bool was_in_expression = std::exchange(in_expression_, true);
    if (copy.subquery) rewrite(copy.subquery);
    if (copy.arguments.size() == 2 && std::ranges::count(kInFunctions, copy.name) > 0) rewriteSet(copy.arguments[1]);
    in_expression_ = was_in_expression;
    if (copy.window) {
      ast::Window window = *copy.window;
      rewrite(window);
      copy.window = std::make_shared<const ast::Window>(std::move(window));
    }
    expression = std::make_shared<const ast::Expr>(std::move(copy));
  }

  void rewriteSet(ast::ExprPtr& set) {
    if (set->kind != ast::Expr::Kind::Identifier || set->qualifiers.size() > 1) return;
    ast::TableName name{set->qualifiers.empty() ? "" : set->qualifiers[0], set->name};
    mention(name, true);
    if (name.database.empty()) return;
    ast::Expr qualified = *set;
    qualified.qualifiers = {name.database};
    set = std::make_shared<const ast::Expr>(std::move(qualified));
  }

  void mention(ast::TableName& name, bool may_be_column) {
    if (name.database.empty() && std::ranges::count(subquery_names_, name.table) > 0) return;
    TableMention mention{name, in_expression_, may_be_column};
    visit_(mention);
    name = mention.name;
  }

  const std::function<void(TableMention&)>& visit_;
  std::vector<std::string> subquery_names_;
  bool in_expression_ = false;
};

std::optional<ast::TableName> firstTable(const ast::Select& select, std::vector<ast::Select::NamedSubquery> visible) {
  visible.insert(visible.end(), select.with_subqueries.begin(), select.with_subqueries.end());
  if (select.set_operation) return firstTable(*select.set_operation->operands[0], std::move(visible));
  if (!select.from || select.from->function) return std::nullopt;
  if (select.from->subquery) return firstTable(*select.from->subquery, std::move(visible));
  while (select.from->name.database.empty() && !visible.empty()) {
    const ast::Select::NamedSubquery named = visible.back();
    visible.pop_back();
    if (named.name == select.from->name.table) return firstTable(*named.query, std::move(visible));
  }
  return select.from->name;
}
}  // namespace

ast::SelectPtr rewriteTables(const ast::Select& select, const std::function<void(TableMention&)>& visit) {
  ast::SelectPtr copy = std::make_shared<const ast::Select>(select);
  TableRewriter(visit).rewrite(copy);
  return copy;
}

std::optional<ast::TableName> firstTable(const ast::Select& select) { return firstTable(select, {}); }
}  // namespace stoa
