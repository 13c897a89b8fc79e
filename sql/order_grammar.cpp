// Parses the clauses that order a SELECT's rows and choose among them: ORDER BY, LIMIT BY and LIMIT.
#include <algorithm>
#include <utility>
#include "sql/grammar.h"

namespace stoa::grammar {
namespace {
using ast::ExprPtr;
using ast::Select;

ast::OrderKey::Fill fill(TokenCursor& in) {
  ast::OrderKey::Fill fill;
  if (in.accept("FROM")) fill.from = expression(in);
  if (in.accept("TO")) fill.to = expression(in);
  if (in.accept("STEP")) fill.step = expression(in);
  if (in.accept("STALENESS")) fill.staleness = expression(in);
  return fill;
}

std::vector<Select::Interpolation> interpolations(TokenCursor& in) {
  std::vector<Select::Interpolation> list;
  if (!in.accept("(")) return list;
  do {
    const std::string column = in.expectName("a result column");
    list.push_back({column, in.accept("AS") ? expression(in) : ast::makeIdentifier(column)});
  } while (in.accept(","));
  in.expect(")");
  return list;
}

bool acceptAll(TokenCursor& in) { return !in.peekAhead().is(",") && in.accept("ALL"); }

bool acceptRows(TokenCursor& in) { return in.accept("ROW") || in.accept("ROWS"); }

void limitAndOffset(TokenCursor& in, Select& query) {
  if (in.accept("LIMIT")) {
    if (query.limit) throw Error(ErrorCode::TOP_AND_LIMIT_TOGETHER, "A SELECT takes TOP or LIMIT, not both");
    query.limit = expression(in);
    if (in.accept(",")) query.offset = std::exchange(query.limit, expression(in));
  }
  if (!query.offset && in.accept("OFFSET")) {
    query.offset = expression(in);
    acceptRows(in);
  }
  if (!query.limit && (in.accept("FETCH FIRST") || in.accept("FETCH NEXT"))) {
    query.limit = expression(in);
    if (!acceptRows(in)) in.fail("ROWS");
    if (!in.at("WITH TIES")) in.expect("ONLY");
  }
  if (query.limit && in.accept("WITH TIES")) query.with_ties = true;
}

void limitByKeys(TokenCursor& in, Select& query) {
  if (query.with_ties) throw Error(ErrorCode::LIMIT_BY_WITH_TIES_IS_NOT_SUPPORTED, "LIMIT BY cannot be WITH TIES");
  if (query.limit_by) in.fail("no LIMIT BY after DISTINCT ON");
  in.expect("BY");
  query.limit_by = {std::exchange(query.limit, nullptr), std::exchange(query.offset, nullptr)};
  if (acceptAll(in)) return;
  do {
    query.limit_by->keys.push_back(aliasedExpression(in));
  } while (in.accept(","));
}
}  // namespace

ast::OrderKey orderKey(TokenCursor& in, ExprPtr key) {
  const bool descending = in.accept("DESC") || in.accept("DESCENDING");
  if (!descending && !in.accept("ASC")) in.accept("ASCENDING");
  const bool nulls_first = in.accept("NULLS FIRST");
  if (!nulls_first) in.accept("NULLS LAST");
  in.refuseAnyOf({"COLLATE"});
  return {std::move(key), descending, nulls_first};
}

void orderByClause(TokenCursor& in, Select& query) {
  if (acceptAll(in)) return query.order_by.push_back(orderKey(in, nullptr));
  do {
    query.order_by.push_back(orderKey(in, aliasedExpression(in)));
    if (in.accept("WITH FILL")) query.order_by.back().fill = fill(in);
  } while (in.accept(","));
  const bool fills = std::ranges::any_of(query.order_by, [](const ast::OrderKey& key) { return key.fill.has_value(); });
  if (fills && in.accept("INTERPOLATE")) query.interpolate = interpolations(in);
}

void limitClauses(TokenCursor& in, Select& query) {
  limitAndOffset(in, query);
  if (query.limit && in.at("BY")) {
    limitByKeys(in, query);
    limitAndOffset(in, query);
  }
  if (query.with_ties && query.order_by.empty()) {
    throw Error(ErrorCode::WITH_TIES_WITHOUT_ORDER_BY, "WITH TIES needs an ORDER BY");
  }
}
}  // namespace stoa::grammar
