// A tree of inner joins as the inputs and conditions that it is made of, which may be joined in any order.
#pragma once
#include "engine/optimizer/size_estimator.h"

namespace stoa {
class JoinGraph {
 public:
  JoinGraph(SizeEstimator& estimator, Plan& plan, const FunctionContext& functions)
      : estimator_(estimator), plan_(plan), functions_(functions) {}

  /// Rebuilds the inner joins at the top of `node`, always joining next the two parts that give the fewest rows, and
  /// two that no condition connects only last. `prepare` is called for each input first.
  void reorder(PlanNode& node, const std::function<void(PlanNode&)>& prepare);

 private:
  struct Part {
    PlanNode node;
    Size size;
  };
  /// What joining two parts would take and give.
  struct Candidate {
    size_t first;
    size_t second;
    Conditions conditions;
    Size size;
    bool has_keys = false;
  };

  void takeApart(PlanNode node);
  ExpressionPtr overParts(const ExpressionPtr& expression) const;
  void addImpliedEqualities();
  Candidate consider(size_t first, size_t second) const;
  void join(const Candidate& candidate);

  SizeEstimator& estimator_;
  Plan& plan_;
  const FunctionContext& functions_;
  std::vector<Part> parts_;
  Conditions waiting_;
  /// The columns that projections between the joins computed, over those of the parts.
  ProjectStep computed_;
  /// The columns that the joins so far have made equal: each leads to another, until one stands for them all.
  std::unordered_map<ColumnId, ColumnId> equal_;
};

/// Whether it is a join that a JoinGraph can take apart.
bool isReorderable(const PlanNode& node);
/// Whether a join should put its left input in the hash table rather than its right.
bool isBetterSwapped(const Size& left, const Size& right);
}  // namespace stoa
