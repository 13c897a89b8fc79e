// Builds and inspects syntax trees.
#include "sql/ast.h"
#include <algorithm>
#include <iterator>
#include "sql/statement.h"

namespace stoa::ast {
void Extent::addChild(const Extent& child) {
  height = std::max(height, child.height + 1);
  bytes += child.bytes;
}

ExprPtr makeExpr(Expr node) {
  node.extent = {.bytes = 1 + node.name.size() + node.alias.size()};
  if (node.value.kind() == Value::Kind::String) node.extent.bytes += node.value.string().size();
  for (const std::string& qualifier : node.qualifiers) node.extent.bytes += qualifier.size();
  for (const ExprPtr& argument : node.arguments) node.extent.addChild(argument->extent);
  for (const ExprPtr& parameter : node.parameters) node.extent.addChild(parameter->extent);
  if (node.subquery) node.extent.addChild(node.subquery->extent);
  if (node.window) {
    for (const ExprPtr& part : node.window->expressions()) node.extent.addChild(part->extent);
  }
  return std::make_shared<const Expr>(std::move(node));
}

ExprPtr makeLiteral(Value value) { return makeExpr({.value = std::move(value)}); }

ExprPtr makeIdentifier(std::string name) { return makeExpr({.kind = Expr::Kind::Identifier, .name = std::move(name)}); }

ExprPtr makeCall(std::string function, std::vector<ExprPtr> arguments) {
  return makeExpr({.kind = Expr::Kind::Call, .name = std::move(function), .arguments = std::move(arguments)});
}

std::vector<ExprPtr> Window::expressions() const {
  std::vector<ExprPtr> all = partition_by;
  for (const OrderKey& key : order_by) all.push_back(key.expression);
  if (frame) all.insert(all.end(), {frame->begin.offset, frame->end.offset});
  std::erase(all, nullptr);
  return all;
}

std::vector<ExprPtr> Select::expressions() const {
  std::vector<ExprPtr> all = with_aliases;
  all.insert(all.end(), columns.begin(), columns.end());
  if (from) all.push_back(from->function);
  for (const Join& join : joins) {
    all.insert(all.end(), {join.source.function, join.on});
    all.insert(all.end(), join.columns.begin(), join.columns.end());
  }
  all.insert(all.end(), {prewhere, where});
  all.insert(all.end(), group_by.begin(), group_by.end());
  all.insert(all.end(), {having, qualify});
  for (const NamedWindow& named : windows) std::ranges::copy(named.window.expressions(), std::back_inserter(all));
  for (const OrderKey& key : order_by) {
    all.push_back(key.expression);
    if (key.fill) all.insert(all.end(), {key.fill->from, key.fill->to, key.fill->step, key.fill->staleness});
  }
  if (interpolate) std::ranges::transform(*interpolate, std::back_inserter(all), &Interpolation::value);
  if (limit_by) {
    all.insert(all.end(), {limit_by->limit, limit_by->offset});
    all.insert(all.end(), limit_by->keys.begin(), limit_by->keys.end());
  }
  all.insert(all.end(), {limit, offset});
  std::erase(all, nullptr);
  return all;
}

std::vector<ExprPtr> keyElements(const ExprPtr& key) {
  if (!key) return {};
  return key->isCall("tuple") ? key->arguments : std::vector{key};
}

bool Statement::writes() const {
  if (const auto* unsupported = std::get_if<Unsupported>(&body)) return unsupported->writes;
  const auto is_any_of = [this]<class... Kinds> { return (std::holds_alternative<Kinds>(body) || ...); };
  return !is_any_of.operator()<Select, Explain, ExplainRetention, Show, ShowCreateTable, Describe, Exists, CheckTable,
                               Set, Use>();
}
}  // namespace stoa::ast
