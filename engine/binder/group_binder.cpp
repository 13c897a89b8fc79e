// Binds GROUP BY with its sets and totals, and grouping().
#include <algorithm>
#include <numeric>
#include <utility>
#include "engine/binder/clause_binder.h"
#include "engine/context/settings.h"
#include "engine/plan/projection.h"
#include "sql/formatter.h"

namespace stoa {
namespace {
using Grouping = ast::Select::Grouping;
using KeySet = SelectClauses::KeySet;

constexpr size_t kMaxCubeKeys = 12;
constexpr size_t kMaxSetKeys = kMaxCubeKeys << kMaxCubeKeys;  ///< Sets times keys.

size_t addKey(ExpressionPtr key, std::vector<ExpressionPtr>& keys) {
  const auto found = std::ranges::find_if(keys, [&](const ExpressionPtr& one) { return sameExpression(*one, *key); });
  if (found != keys.end()) return found - keys.begin();
  keys.push_back(std::move(key));
  return keys.size() - 1;
}

/// GROUP BY ALL takes the largest parts of the result columns that hold no aggregate.
void addKeysWithin(const ExpressionPtr& expression, const ClauseBinder& query) {
  if (query.hasAggregate(*expression)) {
    for (const ExpressionPtr& argument : expression->arguments) addKeysWithin(argument, query);
  } else if (!expression->isConstant()) {
    addKey(expression, query.clauses.keys);
  }
}

/// A tuple or an asterisk stands for several.
void addKeys(const ast::ExprPtr& key, const ClauseBinder& query, KeySet& set) {
  if (ExpressionPtr column = query.columnAtPosition(*key)) {
    if (query.hasAggregate(*column)) {
      throw Error(ErrorCode::ILLEGAL_AGGREGATION, "GROUP BY {} names an aggregate", formatExpression(*key));
    }
    return set.push_back(addKey(std::move(column), query.clauses.keys));
  }
  for (const ast::ExprPtr& part : query.binder.expand(key->alias.empty() ? ast::keyElements(key) : std::vector{key})) {
    set.push_back(addKey(query.binder.bindWithoutAggregates(*part, "GROUP BY"), query.clauses.keys));
  }
}

KeySet firstKeys(size_t count) {
  KeySet set(count);
  std::iota(set.begin(), set.end(), 0);
  return set;
}

std::vector<KeySet> rollup(size_t keys) {
  std::vector<KeySet> sets;
  for (size_t dropped = 0; dropped <= keys; ++dropped) sets.push_back(firstKeys(keys - dropped));
  return sets;
}

std::vector<KeySet> cube(size_t keys) {
  if (keys > kMaxCubeKeys) throw Error(ErrorCode::TOO_MANY_COLUMNS, "CUBE takes at most {} keys", kMaxCubeKeys);
  std::vector<KeySet> sets(size_t{1} << keys);
  for (size_t dropped = 0; dropped < sets.size(); ++dropped) {
    for (size_t key = 0; key < keys; ++key) {
      if ((dropped >> (keys - 1 - key) & 1) == 0) sets[dropped].push_back(key);
    }
  }
  return sets;
}

void checkSetKeys(size_t sets, size_t keys) {
  if (sets * keys <= kMaxSetKeys) return;
  throw Error(ErrorCode::TOO_MANY_COLUMNS, "{} grouping sets over {} keys are too many", sets, keys);
}

/// `key` as the binder will build it, once the keys within it have become their Nullable columns.
ExpressionPtr overGroupedKeys(const ExpressionPtr& key, const ComputedColumns& grouped, const ClauseBinder& query) {
  std::vector<ExpressionPtr> arguments;
  for (const ExpressionPtr& argument : key->arguments) {
    const ExpressionPtr part = overGroupedKeys(argument, grouped, query);
    const auto found = grouped.find(part);
    arguments.push_back(found == grouped.end() ? part : columnOf(query.plan, found->second));
  }
  if (arguments == key->arguments) return key;
  const FunctionContext& functions = query.binder.functions();
  if (key->isCall("CAST")) return makeCast(arguments[0], key->type.withNullable(!key->type.isNested()), functions);
  return makeCall(key->name, std::move(arguments), functions);
}

void readNullableKeys(const ClauseBinder& query) {
  const SelectClauses& clauses = query.clauses;
  KeySet order = firstKeys(clauses.keys.size());
  std::ranges::sort(order, {}, [&](size_t key) { return clauses.keys[key]->nodes; });
  ComputedColumns grouped;
  for (const size_t key : order) {
    if (clauses.keys[key]->isConstant()) continue;
    grouped.try_emplace(overGroupedKeys(clauses.keys[key], grouped, query), clauses.set_keys[key]);
  }
  query.binder.readAfterGrouping([grouped = std::move(grouped), &plan = query.plan](const ExpressionPtr& expression) {
    const auto found = grouped.find(expression);
    return found == grouped.end() ? expression : columnOf(plan, found->second);
  });
}

void addSetKeys(const ClauseBinder& query, bool nullable) {
  for (const ExpressionPtr& key : query.clauses.keys) {
    const DataType type = nullable && !key->type.isNested() ? key->type.withNullable() : key->type;
    query.clauses.set_keys.push_back(query.plan.addColumn("key", type));
  }
}

void checkTotals(const ast::Select& select) {
  if (select.grouping == Grouping::Sets) {
    throw Error(ErrorCode::NOT_IMPLEMENTED, "WITH TOTALS is not implemented together with GROUPING SETS");
  }
  if (select.grouping != Grouping::Plain && select.having) {
    throw Error(ErrorCode::NOT_IMPLEMENTED, "WITH TOTALS is not implemented together with HAVING and ROLLUP or CUBE");
  }
}
}  // namespace

bool ClauseBinder::bindGroupBy() const {
  if (select.group_by_all) {
    for (const ExpressionPtr& column : clauses.columns) addKeysWithin(column, *this);
  }
  std::vector<KeySet> written;
  for (const ast::ExprPtr& key : select.group_by) addKeys(key, *this, written.emplace_back());
  const size_t keys = clauses.keys.size();
  if (select.grouping == Grouping::Sets) {
    clauses.sets = std::move(written);
    clauses.empty_sets_give_rows = !settings.empty_result_for_aggregation_by_empty_set;
  } else if (keys == 0) {
    // GROUP BY () makes one group of any rows, but none of none.
    if (!select.group_by.empty()) clauses.keys.push_back(makeLiteral(Value(0U)));
  } else if (select.grouping != Grouping::Plain) {
    checkSetKeys(keys + 1, keys);
    clauses.sets = select.grouping == Grouping::Rollup ? rollup(keys) : cube(keys);
  }
  if (clauses.sets.empty()) return false;
  checkSetKeys(clauses.sets.size(), keys);
  addSetKeys(*this, settings.group_by_use_nulls);
  if (settings.group_by_use_nulls) readNullableKeys(*this);
  return settings.group_by_use_nulls;
}

void ClauseBinder::finishGrouping() const {
  if (!clauses.groupings.empty() && clauses.keys.empty()) {
    throw Error(ErrorCode::ILLEGAL_AGGREGATION, "grouping() needs a GROUP BY");
  }
  if (!clauses.groupings.empty() && clauses.sets.empty()) {
    clauses.sets = {firstKeys(clauses.keys.size())};
    addSetKeys(*this, false);
  }
  checkSetKeys(clauses.sets.size(), clauses.groupings.size());
  if ((select.with_totals || select.grouping != Grouping::Plain) && !clauses.groups()) {
    throw Error(ErrorCode::NOT_IMPLEMENTED, "WITH TOTALS, ROLLUP and CUBE need a GROUP BY or an aggregate");
  }
  if (clauses.keys.empty() && clauses.sets.empty() && clauses.groups() &&
      settings.empty_result_for_aggregation_by_empty_set) {
    clauses.keys.push_back(makeLiteral(Value(0U)));
  }
  if (!select.with_totals) return;
  checkTotals(select);
  const bool of_all = !select.having || settings.totals_mode == "before_having";
  clauses.totals = of_all ? SelectClauses::Totals::OfAllRows : SelectClauses::Totals::AfterHaving;
}

bool ClauseBinder::hasAggregate(const Expression& expression) const {
  const auto is_result = [&](const auto& one) { return one.result.get() == &expression; };
  if (clauses.windows.occurIn(expression)) return true;
  if (expression.isColumn()) {
    return std::ranges::any_of(clauses.aggregates, is_result) || std::ranges::any_of(clauses.groupings, is_result);
  }
  return std::ranges::any_of(expression.arguments, [this](const ExpressionPtr& part) { return hasAggregate(*part); });
}

ExpressionPtr ExpressionBinder::bindGroupingCall(const ast::Expr& call) {
  constexpr size_t kMaxArguments = 64;
  requireAggregatesAllowed(call);
  no_aggregates_in_ = "grouping()";
  std::vector<ExpressionPtr> keys = bindList(call.arguments);
  no_aggregates_in_ = {};
  ++aggregates_met_;
  if (keys.empty() || keys.size() > kMaxArguments) {
    throw Error(keys.empty() ? ErrorCode::TOO_FEW_ARGUMENTS_FOR_FUNCTION : ErrorCode::TOO_MANY_ARGUMENTS_FOR_FUNCTION,
                "grouping() takes from 1 to {} keys of GROUP BY", kMaxArguments);
  }
  return query_->addGrouping(std::move(keys));
}
}  // namespace stoa
