// Answers the subqueries that stand in expressions and read nothing of the query around them.
//
// An answer is bound as a constant, so that it takes part in typing, folding and pruning. But a worker must not wait
// for it, so binding gives up at the first subquery that has none and throws an UnansweredSubquery. Whoever prepares
// the statement runs those pipelines and prepares it again, and each time binding gets one subquery further. All
// those bindings see one version of the catalog, so they meet the same subqueries in the same order.
#pragma once
#include <map>
#include "engine/expressions/expression.h"
#include "engine/pipeline/pipeline.h"

namespace stoa {
class Context;
class HashedSet;
class Survey;
struct BoundQuery;

/// Says what the answer is: the one row, whether a value is among the rows, or whether there are any.
enum class SubqueryUse : UInt8 { Scalar, Set, Exists };

struct SubqueryQuestion {
  SubqueryUse use;
  // Of a Set.
  ExpressionPtr value;
  bool negated = false;
  bool nulls_match = false;
};

/// Not a failure. The pipelines store the answer in the query's Context.
struct UnansweredSubquery {
  std::vector<Pipeline> pipelines;
};

/// One query's answers, in the order in which binding asks for them. Used by one thread at a time.
struct SubqueryAnswers {
  struct Answer {
    SubqueryUse use;
    Schema header;
    std::vector<Block> rows;  ///< Until they have become one of the next two.
    ExpressionPtr constant;
    std::shared_ptr<const HashedSet> set;
    MemoryCharge memory;
  };
  std::vector<Answer> known;
  /// Of the files whose columns are inferred, which is done in the same way.
  std::map<std::string, std::shared_ptr<Survey>> surveys;
};

/// The answer to the statement's subquery number `ordinal`, which was bound to a plan with these `columns`. Or throws
/// UnansweredSubquery.
ExpressionPtr answerSubquery(size_t ordinal, BoundQuery query, const Schema& columns, const SubqueryQuestion& question,
                             const Context& context, const FunctionContext& functions);

/// Throws unless the value on the left of IN has as many fields as a row of its subquery.
void checkWidth(const DataType& value, const Schema& header);
/// The parts of such a value: one for each of the subquery's columns.
std::vector<ExpressionPtr> fieldsOf(const ExpressionPtr& value, size_t columns, const FunctionContext& functions);
}  // namespace stoa
