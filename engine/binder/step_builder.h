// Puts steps on top of a SELECT's source, and keeps track of which expressions they have computed.
#pragma once
#include "engine/plan/projection.h"

namespace stoa {
class CorrelatedSubqueries;

class StepBuilder {
 public:
  StepBuilder(PlanNode& node, Plan& plan, const CorrelatedSubqueries* subqueries = nullptr)
      : node_(node), plan_(plan), subqueries_(subqueries) {}

  PlanNode& node() { return node_; }
  Plan& plan() { return plan_; }
  void add(decltype(PlanNode::step) step) { addStep(node_, std::move(step)); }

  /// Random calls in the condition are computed first, so that later clauses see the values that it tested.
  void filter(const ExpressionPtr& condition);
  /// Multiplies the rows for each arrayJoin in `expression`, and joins each correlated subquery, unless an earlier
  /// step has.
  void joinArrays(const ExpressionPtr& expression);
  /// `expression` over the columns that the node has now. Throws NOT_AN_AGGREGATE.
  ExpressionPtr resolve(ExpressionPtr expression) const;

  /// To be called after a step that adds columns. Later clauses read the `computed` expressions from theirs.
  void noteComputed(ComputedColumns computed);
  /// The same after an aggregation, beyond which only the node's outputs may be read.
  void noteGrouped(ComputedColumns keys);

 private:
  void filterBy(const ExpressionPtr& condition);
  ExpressionPtr overComputed(ExpressionPtr expression) const;
  void requireAvailable(const Expression& expression) const;
  void noteAvailable();

  PlanNode& node_;
  Plan& plan_;
  const CorrelatedSubqueries* subqueries_;
  /// What each step so far has computed, over the columns before it.
  std::vector<ComputedColumns> stages_;
  /// By ColumnId. Empty until the aggregation, before which every column is.
  std::vector<bool> available_;
  size_t array_joins_ = 0;
};
}  // namespace stoa
