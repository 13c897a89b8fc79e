// Answers the subqueries that stand in expressions.
#include "engine/binder/subquery.h"

namespace stoa {
ExpressionPtr answerSubquery(Plan /*plan*/, EnclosingQuery::SubqueryUse /*use*/, const Context& /*context*/) {
  throw Error(ErrorCode::NOT_IMPLEMENTED, "A subquery outside FROM is not implemented");
}
}  // namespace stoa
