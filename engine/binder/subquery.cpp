// Answers the subqueries that stand in expressions.
#include "engine/binder/subquery.h"
#include "engine/plan/plan.h"

namespace stoa {
ExpressionPtr answerSubquery(size_t /*ordinal*/, Plan /*plan*/, SubqueryUse /*use*/, const Context& /*context*/) {
  throw Error(ErrorCode::NOT_IMPLEMENTED, "A subquery outside FROM is not implemented");
}
}  // namespace stoa
