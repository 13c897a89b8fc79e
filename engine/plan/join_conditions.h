// Sorts a join's conditions by the sides that they read, and turns equalities into its keys.
#pragma once
#include <optional>
#include <vector>
#include "engine/plan/plan.h"

namespace stoa {
using Conditions = std::vector<ExpressionPtr>;

/// Null for none.
ExpressionPtr allOf(Conditions conditions, const FunctionContext& functions);
bool readsOnly(const Expression& expression, std::span<const ColumnId> columns);

/// The columns of a join's two inputs.
class JoinSides {
 public:
  /// The operands of a comparison, by the side that each reads.
  struct Operands {
    ExpressionPtr left;
    ExpressionPtr right;
    bool swapped;  ///< The comparison has the right side's first.
  };

  JoinSides(std::vector<ColumnId> left, std::vector<ColumnId> right) : columns_{std::move(left), std::move(right)} {}
  explicit JoinSides(const PlanNode& join) : JoinSides(join.inputs[0].outputs(), join.inputs[1].outputs()) {}

  const std::vector<ColumnId>& columns(size_t side) const { return columns_[side]; }
  /// The input that has all the columns of an expression that reads some.
  std::optional<size_t> sideOf(const Expression& expression) const;
  /// Of a call with two arguments, if one reads each side.
  std::optional<Operands> operandsOf(const Expression& call) const;
  /// Whether it is an equality between the sides that a hash table can look up.
  bool isKey(const Expression& condition) const;

 private:
  std::vector<ColumnId> columns_[2];
};

/// The type in which values of two types are hashed to find those that are equal, if there is one.
std::optional<DataType> commonKeyType(const DataType& left, const DataType& right);

/// The column that holds `expression`, once the node has been made to output it too.
ColumnId computeIn(PlanNode& node, const ExpressionPtr& expression, Plan& plan);
/// Replaces `left` by a join of it and `right` that outputs all their columns.
void addJoin(PlanNode& left, PlanNode right, JoinStep step);
/// Makes a join output all its inputs' columns, and its mark.
void outputEverything(PlanNode& join);
/// Has the join's inputs compute the operands, in one type. Throws NO_COMMON_TYPE.
JoinStep::Key computeKey(PlanNode& join, const JoinSides::Operands& operands, Plan& plan,
                         const FunctionContext& functions);
/// Adds each to the join's keys if it can be one, and else to its condition.
void addJoinConditions(PlanNode& join, const Conditions& conditions, Plan& plan, const FunctionContext& functions);
}  // namespace stoa
