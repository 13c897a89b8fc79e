// The rewrite rules, each in the file of its name, and what they share.
#pragma once
#include "engine/plan/projection.h"
#include "engine/plan/step_operator.h"

namespace stoa {
class Context;

/// Keeps the root's outputs and rows, and their order where the query decides it. It may spare a row an error, by not
/// computing what nobody reads, but never adds one.
using Rule = void(Plan& plan, const Context& context);

Rule answerFromMetadata;
Rule deferProjections;
Rule dropDependentKeys;
Rule fetchLate;
Rule filterByJoinKeys;
Rule hintGrouping;
Rule limitGroups;
Rule mergeProjections;
Rule orderJoins;
Rule pruneColumns;
Rule pushConditionsIntoUnions;  // In push_into_unions.cpp.
Rule pushDownLimits;
Rule pushDownPredicates;
Rule pushLimitsIntoUnions;  // There too.
Rule readInOrder;
Rule readLengths;
Rule relaxOrder;
Rule simplifyCounts;
Rule splitShiftedSums;

/// Up to this many rows are few enough for one worker to compute or fetch their columns.
constexpr UInt64 kFewRows = 20'000;

/// Inputs first. `visit` may replace the node that it is given.
void forEachNode(PlanNode& root, const std::function<void(PlanNode&)>& visit);
/// Replaces `node` by its input.
void removeStep(PlanNode& node);

/// The step below `node`, if it is of this kind.
template <class Step>
Step* inputAs(PlanNode& node) {
  return node.inputs.empty() ? nullptr : node.inputs[0].as<Step>();
}

/// The sort below `node`, if that is a LIMIT and together they keep few rows.
const SortStep* smallTopN(PlanNode& node);

/// How the item's column is computed, or null if the step has no such item.
ExpressionPtr definitionOf(const ProjectStep& project, ColumnId id);

/// A projection's items by id, for moving expressions below it.
class Definitions {
 public:
  explicit Definitions(const ProjectStep& project);
  /// `expression` over the projection's input. Null if that would compute a random value twice, or grow it much:
  /// nested subqueries could otherwise double it at each level.
  ExpressionPtr substitute(const ExpressionPtr& expression) const;

 private:
  std::vector<const ExpressionPtr*> by_id_;
};

/// Puts a projection on `node` that outputs `outputs`: each as `computed` defines it, or else passed through.
void restoreOutputs(PlanNode& node, std::span<const ColumnId> outputs, const ProjectStep& computed, const Plan& plan);

/// Whether its rows are just the pairs that match.
inline bool isPlainJoin(const JoinStep& join) {
  return join.kind == JoinStep::Kind::Inner && join.matches == JoinStep::Matches::All;
}

/// Whether it is the aggregate of this name, without DISTINCT or -If.
bool isPlain(const AggregateStep::Item& item, std::string_view name);
}  // namespace stoa
