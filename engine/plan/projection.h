// Builds the steps that compute columns.
#pragma once
#include <unordered_map>
#include "engine/plan/plan.h"

namespace stoa {
struct ExpressionHash {
  size_t operator()(const ExpressionPtr& expression) const { return expression->hash; }
};
struct SameExpression {
  bool operator()(const ExpressionPtr& left, const ExpressionPtr& right) const { return sameExpression(*left, *right); }
};
/// From expressions to the columns that hold their values.
using ComputedColumns = std::unordered_map<ExpressionPtr, ColumnId, ExpressionHash, SameExpression>;

ExpressionPtr columnOf(const Plan& plan, ColumnId id);
/// `expression`, reading each subtree that is in `computed` from its column.
ExpressionPtr readComputed(const ExpressionPtr& expression, const ComputedColumns& computed, const Plan& plan);

/// Puts `step` on top of `node`, with its max_threads.
void addStep(PlanNode& node, decltype(PlanNode::step) step);

/// The items of one ProjectStep. A column that is passed through keeps its id.
class Projection {
 public:
  explicit Projection(Plan& plan) : plan_(plan) {}
  /// Begins with all of the node's outputs.
  static Projection passing(const PlanNode& node, Plan& plan);

  /// The column that will hold `expression`: the same one for the same expression.
  ColumnId share(const ExpressionPtr& expression);
  /// A column of its own, even if the expression is there already.
  ColumnId append(const ExpressionPtr& expression);
  ProjectStep finish() { return {std::move(items_)}; }

 private:
  Plan& plan_;
  std::vector<ProjectStep::Item> items_;
  std::vector<bool> passed_;  ///< By ColumnId.
  ComputedColumns computed_;
};
}  // namespace stoa
