// The correlated subqueries of one SELECT: each is a column to its expressions, and later a join that makes it.
#pragma once
#include "engine/binder/decorrelation.h"
#include "engine/binder/query_scope.h"
#include "engine/binder/subquery.h"

namespace stoa {
class OuterQuery;
class StepBuilder;

class CorrelatedSubqueries {
 public:
  /// The expression that answers the question. `query` was bound with `outer`, and has parameters.
  ExpressionPtr add(const ast::Select& written, BoundQuery query, const SubqueryQuestion& question, OuterQuery& outer,
                    Plan& plan, const FunctionContext& functions);

  bool empty() const { return subqueries_.empty(); }
  /// Conditions to test in turn, so that no subquery is joined to rows that those without one remove.
  std::vector<ExpressionPtr> stagesOf(const ExpressionPtr& condition) const;
  /// Adds the joins for the subqueries that `expression` reads, unless their columns are there.
  void join(const Expression& expression, StepBuilder& steps) const;

 private:
  struct Subquery {
    std::string text;
    SubqueryUse use;
    PlanNode node;
    JoinStep step;
    std::vector<Parameter> parameters;
    ColumnId result;
    const FunctionContext* functions;
  };
  const Subquery* find(ColumnId result) const;

  std::vector<Subquery> subqueries_;
};
}  // namespace stoa
