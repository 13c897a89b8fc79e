// The rules for intervals and for the date functions that are written with keywords. Each gives ordinary calls.
#pragma once
#include "sql/grammar.h"

namespace stoa::grammar {
bool isTimeUnit(const Token& token);
/// After INTERVAL: 2 DAY, '2' DAY, '2 days', '1 day 2 hours' or '1 02:30' DAY TO MINUTE.
ast::ExprPtr interval(TokenCursor& in);
/// `value` in the zone that comes next as AT TIME ZONE or AT LOCAL; or null if neither does.
ast::ExprPtr atTimeZone(TokenCursor& in, const ast::ExprPtr& value);

// Each begins after the opening bracket of its call.
/// EXTRACT(field FROM time).
ast::ExprPtr extractField(TokenCursor& in);
/// DATE_PART('field', time).
ast::ExprPtr datePart(TokenCursor& in);
/// DATE_ADD(unit, count, time) or DATE_ADD(time, interval), as a call of `function`.
ast::ExprPtr shiftTime(TokenCursor& in, std::string_view function);
ast::ExprPtr dateDiff(TokenCursor& in);
}  // namespace stoa::grammar
