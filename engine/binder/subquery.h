// Answers the subqueries that stand in expressions.
//
// An answer is bound as a constant, so that it takes part in typing, folding and pruning. But a worker must not wait
// for it, so binding gives up at the first subquery that has none and throws an UnansweredSubquery. Whoever prepares
// the statement runs those pipelines and prepares it again, and each time binding gets one subquery further.
#pragma once
#include "engine/expressions/expression.h"
#include "engine/pipeline/pipeline.h"

namespace stoa {
class Context;
struct Plan;

/// Says what the answer is: the one row, an array of the distinct rows, or whether there are any.
enum class SubqueryUse : UInt8 { Scalar, Set, Exists };

/// Not a failure. The pipelines store the answer in the query's Context.
struct UnansweredSubquery {
  std::vector<Pipeline> pipelines;
};

/// One query's answers, in the order in which binding asks for them. Used by one thread at a time.
struct SubqueryAnswers {
  struct Answer {
    SubqueryUse use;
    ExpressionPtr constant;
    MemoryCharge memory;
  };
  std::vector<Answer> known;
};

/// The answer to the statement's subquery number `ordinal`, whose plain plan this is. Or throws UnansweredSubquery.
ExpressionPtr answerSubquery(size_t ordinal, Plan plan, SubqueryUse use, const Context& context);
}  // namespace stoa
