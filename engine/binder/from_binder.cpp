#include "engine/binder/from_binder.h"
#include <algorithm>
#include "engine/context/context.h"
#include "sql/clause_text.h"

namespace stoa {
namespace {
constexpr size_t kMaxJoins = 64;

bool joinsArrays(const ast::Join& join) {
  return join.kind == ast::Join::Kind::Array || join.kind == ast::Join::Kind::LeftArray;
}

const ast::TableSource& firstSource(const ast::Select& select) {
  static const ast::TableSource one_row{.name = {"system", "one"}};
  return select.from ? *select.from : one_row;
}

void checkAliases(std::span<const ast::TableSource* const> sources, const Context& context) {
  for (const ast::TableSource* source : sources) {
    const auto has_its_alias = [&](const ast::TableSource* other) { return other->alias == source->alias; };
    if (!source->alias.empty() && std::ranges::count_if(sources, has_its_alias) > 1) {
      throw Error(ErrorCode::MULTIPLE_EXPRESSIONS_FOR_ALIAS, "Several tables have the alias {}", source->alias);
    }
    if (source->alias.empty() && source->name.table.empty() && context.settings()->joined_subquery_requires_alias) {
      throw Error(ErrorCode::ALIAS_REQUIRED,
                  "{} is joined, and needs an alias. Give it one, or set joined_subquery_requires_alias = 0",
                  clause_text::formatSource(*source));
    }
  }
}
}  // namespace

FromBinder::FromBinder(const ast::Select& select, FromScope scope)
    : scope_(std::move(scope)), first_(firstSource(select), scope_) {
  if (select.joins.empty()) return;
  if (select.joins.size() > kMaxJoins) throw Error(ErrorCode::TOO_BIG_AST, "A SELECT has over {} joins", kMaxJoins);
  std::vector<const ast::TableSource*> sources{&firstSource(select)};
  for (const ast::Join& join : select.joins) {
    if (!joinsArrays(join)) sources.push_back(&join.source);
  }
  if (sources.size() > 1) checkAliases(sources, scope_.around.context);
  BindLimits& limits = scope_.around.statement.limits;
  for (const ast::Join& join : select.joins) {
    limits.chargeJoin(columns().schema().size());
    joins_.push_back(joinsArrays(join) ? bindArrayJoin(join, columns(), scope_)
                                       : bindJoin(join, columns(), scope_, sources.size() == 2));
  }
}

bool namesJoinedColumn(const ast::Select& select, const ast::ExprPtr& expression) {
  return std::ranges::any_of(select.joins,
                             [&](const auto& join) { return std::ranges::count(join.columns, expression) > 0; });
}

PlanNode FromBinder::finish() {
  PlanNode node = first_.finish();
  for (const std::unique_ptr<BoundJoin>& join : joins_) join->finish(node);
  return node;
}
}  // namespace stoa
