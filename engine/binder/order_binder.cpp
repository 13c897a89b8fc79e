// Binds ORDER BY, LIMIT BY and LIMIT.
#include <algorithm>
#include <cmath>
#include "engine/binder/clause_binder.h"
#include "engine/binder/special_calls.h"
#include "engine/context/settings.h"
#include "engine/operators/limits.h"
#include "sql/formatter.h"

namespace stoa {
namespace {
RowCount bindRowCount(const ast::Expr& count, std::string_view clause, ExpressionBinder& binder) {
  const ExpressionPtr expression = binder.bind(count);
  const bool is_constant = expression->type.isNumber() && columnsOf(*expression).empty();
  const Value value = is_constant ? toConstant(expression)->value : Value();
  if (value.isNumber() && value <= Value(UINT64_MAX) && value >= Value(INT64_MIN)) {
    const auto number = value.as<Float64>();
    if (number > 0 && number < 1) return {.fraction = number};
    if (std::trunc(number) == number) {
      return number < 0 ? RowCount{0 - static_cast<UInt64>(value.as<Int64>()), true} : RowCount{value.as<UInt64>()};
    }
  }
  throw Error(ErrorCode::INVALID_LIMIT_EXPRESSION, "{} takes a constant whole number, or a fraction between 0 and 1",
              clause);
}

struct Limit {
  Limit(const ast::ExprPtr& rows, const ast::ExprPtr& skipped, ExpressionBinder& binder) {
    if (rows) limit = bindRowCount(*rows, "LIMIT", binder);
    if (skipped) offset = bindRowCount(*skipped, "OFFSET", binder);
  }

  bool isPlain() const { return offset.isPlain() && (!limit || limit->isPlain()); }

  LimitStep plain(std::string_view clause) const {
    if (!isPlain()) throw Error(ErrorCode::NOT_IMPLEMENTED, "A negative or fractional {} is not implemented", clause);
    return {offset.rows, limit ? std::optional(limit->rows) : std::nullopt};
  }

  RowCount offset;
  std::optional<RowCount> limit;
};

/// An asterisk stands for several.
std::vector<ExpressionPtr> bindKeys(const ast::ExprPtr& key, const ClauseBinder& query) {
  if (ExpressionPtr column = query.columnAtPosition(*key)) return {std::move(column)};
  return query.binder.bindList({&key, 1});
}

void bindLimitBy(const ast::Select::LimitBy& clause, const ClauseBinder& query) {
  SelectClauses::LimitBy& bound = query.clauses.limit_by.emplace();
  bound.limit = Limit(clause.limit, clause.offset, query.binder).plain("LIMIT BY");
  for (const ast::ExprPtr& key : clause.keys) std::ranges::move(bindKeys(key, query), std::back_inserter(bound.keys));
  if (!clause.keys.empty()) return;
  std::ranges::copy_if(query.clauses.columns, std::back_inserter(bound.keys),
                       [&](const ExpressionPtr& column) { return !query.hasAggregate(*column); });
  if (bound.keys.empty()) throw Error(ErrorCode::SYNTAX_ERROR, "LIMIT BY ALL needs a column without an aggregate");
}
}  // namespace

void ClauseBinder::bindOrderBy(const Schema& header) const {
  for (const ast::OrderKey& key : select.order_by) {
    if (!key.expression && binder.hasAlias("all")) {
      throw Error(ErrorCode::BAD_ARGUMENTS, "ORDER BY ALL is ambiguous: `all` is an alias");
    }
    for (const ExpressionPtr& bound : key.expression ? bindKeys(key.expression, *this) : clauses.columns) {
      clauses.sort_keys.push_back({bound, {key.descending, key.nulls_first}});
      if (key.fill) clauses.sort_keys.back().fill = bindFill(key, bound->type);
    }
  }
  clauses.fills_by_prefix = settings.use_with_fill_by_sorting_prefix;
  if (select.interpolate) bindInterpolations(header);
}

void ClauseBinder::bindLimits() const {
  if (select.limit_by) bindLimitBy(*select.limit_by, *this);
  const Limit limit(select.limit, select.offset, binder);
  clauses.with_ties = select.with_ties;
  if (limit.isPlain() || select.with_ties) {
    clauses.limit = limit.plain("LIMIT WITH TIES");
  } else {
    clauses.relative_limit = relativeLimitStep(limit.offset, limit.limit);
  }
}

ExpressionPtr ClauseBinder::columnAtPosition(const ast::Expr& key) const {
  const Value& value = key.value;
  if (!settings.enable_positional_arguments || !key.isLiteral()) return nullptr;
  if (!key.alias.empty() || key.is_bool || !value.isNumber() || value.kind() == Value::Kind::Float) return nullptr;
  const auto count = static_cast<Int64>(clauses.columns.size());
  if (value == Value(0) || value > Value(count) || value < Value(-count)) {
    throw Error(ErrorCode::BAD_ARGUMENTS, "There is no result column at position {}: the query selects {}",
                formatLiteral(value), count);
  }
  const auto position = value.as<Int64>();
  return clauses.columns[position > 0 ? position - 1 : count + position];
}
}  // namespace stoa
