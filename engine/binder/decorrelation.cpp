// The conditions that read parameters are lifted out of the subquery, to become those of the join. Only equalities
// can pass a GROUP BY or a LIMIT, by joining its keys. Wherever more is needed, the subquery is first joined to the
// distinct values that its parameters take, after which equalities with those are all that is left to lift.
#include "engine/binder/decorrelation.h"
#include <algorithm>
#include <utility>
#include "engine/operators/limits.h"
#include "engine/plan/join_conditions.h"
#include "engine/plan/projection.h"
#include "engine/plan/step_operator.h"

namespace stoa {
namespace {
/// A column of the subquery that must equal an expression of parameters.
struct Tie {
  ColumnId inner;
  ExpressionPtr outer;
  bool nulls_match = false;
};

/// What the rows of a step must still satisfy to belong to an outer row.
struct Lifted {
  std::vector<Tie> ties;
  Conditions conditions;

  bool empty() const { return ties.empty() && conditions.empty(); }
};

size_t countSteps(const PlanNode& node) {
  size_t count = 1;
  for (const PlanNode& input : node.inputs) count += countSteps(input);
  return count;
}

[[noreturn]] void refuse(std::string_view step) {
  throw Error(ErrorCode::NOT_IMPLEMENTED,
              "A correlated subquery that reads an outer column below {} is not implemented", step);
}

class Decorrelator {
 public:
  Decorrelator(const PlanNode& outer, std::span<const Parameter> parameters, Plan& plan,
               const FunctionContext& functions)
      : outer_(outer), parameters_(parameters), plan_(plan), functions_(functions) {
    for (const Parameter& parameter : parameters) ids_.push_back(parameter.id);
  }

  /// Leaves no parameter in the tree, whose outputs then include the columns that the result reads.
  Lifted lift(PlanNode& node) {
    if (node.as<ScanStep>() != nullptr) return {};
    if (node.as<JoinStep>() != nullptr) return liftJoin(node);
    if (node.as<UnionStep>() != nullptr) return liftUnion(node);
    Lifted lifted = lift(node.inputs[0]);
    if (const auto* filter = node.as<FilterStep>()) {
      const Conditions conditions = splitConjuncts(filter->condition);
      PlanNode input = std::move(node.inputs[0]);
      node = std::move(input);
      liftConditions(node, conditions, lifted);
    } else if (auto* project = node.as<ProjectStep>()) {
      for (ProjectStep::Item& item : project->items)
        item.expression = localize(item.expression, node.inputs[0], lifted);
      pass(*project, columnsRead(lifted));
    } else if (!lifted.empty()) {
      liftPast(node, lifted);
    }
    return lifted;
  }

  /// Adds what was lifted from its second input to a join, with `resolve` applied to all that reads parameters.
  void addToJoin(PlanNode& join, const Lifted& lifted,
                 const std::function<ExpressionPtr(const ExpressionPtr&)>& resolve) {
    for (const Tie& tie : lifted.ties) {
      JoinStep::Key key = computeKey(join, {resolve(tie.outer), columnOf(plan_, tie.inner)}, plan_, functions_);
      key.nulls_match = tie.nulls_match;
      join.as<JoinStep>()->keys.push_back(std::move(key));
    }
    Conditions conditions;
    std::ranges::transform(lifted.conditions, std::back_inserter(conditions), resolve);
    addJoinConditions(join, conditions, plan_, functions_);
    outputEverything(join);
  }

 private:
  bool isParameter(ColumnId id) const { return std::ranges::count(ids_, id) > 0; }
  bool isCorrelated(const Expression& expression) const {
    return std::ranges::any_of(columnsOf(expression), [this](ColumnId id) { return isParameter(id); });
  }

  static std::vector<ColumnId> tiedColumns(const Lifted& lifted) {
    std::vector<ColumnId> columns;
    for (const Tie& tie : lifted.ties) addNew(columns, {&tie.inner, 1});
    return columns;
  }

  std::vector<ColumnId> columnsRead(const Lifted& lifted) const {
    std::vector<ColumnId> columns = tiedColumns(lifted);
    for (const ExpressionPtr& condition : lifted.conditions) addNew(columns, columnsOf(*condition));
    std::erase_if(columns, [this](ColumnId id) { return isParameter(id); });
    return columns;
  }

  static void addNew(std::vector<ColumnId>& columns, std::span<const ColumnId> more) {
    for (const ColumnId id : more) {
      if (std::ranges::count(columns, id) == 0) columns.push_back(id);
    }
  }

  void pass(ProjectStep& project, std::span<const ColumnId> columns) const {
    for (const ColumnId id : columns) {
      if (std::ranges::count(project.items, id, &ProjectStep::Item::id) == 0)
        project.items.push_back({id, columnOf(plan_, id)});
    }
  }

  /// Filters the node by the conditions that read no parameter, and lifts the others.
  void liftConditions(PlanNode& node, const Conditions& conditions, Lifted& lifted) {
    Conditions local;
    std::ranges::copy_if(conditions, std::back_inserter(local), [&](const auto& one) { return !isCorrelated(*one); });
    if (!local.empty()) addStep(node, FilterStep{allOf(std::move(local), functions_)});
    std::vector<ColumnId> own = node.outputs();
    std::erase_if(own, [this](ColumnId id) { return isParameter(id); });
    const JoinSides sides(ids_, std::move(own));
    for (const ExpressionPtr& condition : conditions) {
      if (sides.isKey(*condition)) {
        const JoinSides::Operands operands = *sides.operandsOf(*condition);
        lifted.ties.push_back({computeIn(node, operands.right, plan_), operands.left, !condition->isCall("equals")});
      } else if (isCorrelated(*condition)) {
        lifted.conditions.push_back(condition);
      }
    }
  }

  /// For the steps that make a row's fate depend on other rows.
  void liftPast(PlanNode& node, Lifted& lifted) {
    if (node.as<SortStep>() != nullptr) return;
    if (const auto* other = node.as<OperatorStep>()) {
      if (!other->op->passesConditionOn(columnsRead(lifted))) refuse("a window, LIMIT BY or WITH FILL");
      return;
    }
    const auto mixes = [this](const ExpressionPtr& condition) { return !readsOnly(*condition, ids_); };
    if (std::ranges::any_of(lifted.conditions, mixes)) joinParameterValues(node.inputs[0], lifted);
    const std::vector<ColumnId> tied = tiedColumns(lifted);
    if (auto* aggregate = node.as<AggregateStep>()) addNew(aggregate->keys, tied);
    if (auto* distinct = node.as<DistinctStep>()) addNew(distinct->keys, tied);
    if (const auto* limit = node.as<LimitStep>(); limit != nullptr && !tied.empty()) {
      node.step = limitByStep(tied, *limit);
    }
  }

  Lifted liftJoin(PlanNode& node) {
    Lifted left = lift(node.inputs[0]);
    Lifted right = lift(node.inputs[1]);
    JoinStep& join = *node.as<JoinStep>();
    if (join.condition && isCorrelated(*join.condition)) {
      std::ranges::copy(splitConjuncts(std::exchange(join.condition, nullptr)), std::back_inserter(right.conditions));
    }
    if (left.empty() && right.empty()) return {};
    outputEverything(node);
    if (join.kind == JoinStep::Kind::Inner && join.matches == JoinStep::Matches::All) {
      std::ranges::move(right.ties, std::back_inserter(left.ties));
      liftConditions(node, right.conditions, left);
      return left;
    }
    if (join.kind != JoinStep::Kind::Left) refuse("a RIGHT, FULL, or inner ANY or ASOF join");
    const auto is_known = [&](ColumnId id) { return columnFor(id, left) != nullptr; };
    if (!right.empty() && !std::ranges::all_of(ids_, is_known)) joinParameterValues(node.inputs[0], left);
    addToJoin(node, right, [&](const ExpressionPtr& expression) { return readTied(expression, left); });
    return left;
  }

  Lifted liftUnion(PlanNode& node) {
    std::vector<ProjectStep> projections;
    std::vector<Lifted> parts;
    for (PlanNode& input : node.inputs) {
      projections.push_back(Projection::passing(input, plan_).finish());
      parts.push_back(lift(input));
    }
    if (std::ranges::all_of(parts, &Lifted::empty)) return {};
    for (size_t i = 0; i < parts.size(); ++i) {
      joinParameterValues(node.inputs[i], parts[i]);
      pass(projections[i], tiedColumns(parts[i]));
      addStep(node.inputs[i], std::move(projections[i]));
    }
    const Lifted united = newTies();
    addNew(node.as<UnionStep>()->columns, tiedColumns(united));
    return united;
  }

  /// The column that holds the parameter's very value in the rows that count, or null.
  ExpressionPtr columnFor(ColumnId parameter, const Lifted& lifted) const {
    for (const Tie& tie : lifted.ties) {
      const DataType& type = plan_.columns[tie.inner].type;
      if (tie.outer->isColumn() && tie.outer->column == parameter && tie.outer->type == type)
        return columnOf(plan_, tie.inner);
    }
    return nullptr;
  }

  ExpressionPtr readTied(const ExpressionPtr& expression, const Lifted& lifted) const {
    return rewrite(expression, [&](const ExpressionPtr& part) {
      return part->isColumn() && isParameter(part->column) ? columnFor(part->column, lifted) : nullptr;
    });
  }

  /// `expression` over the node's columns alone.
  ExpressionPtr localize(const ExpressionPtr& expression, PlanNode& node, Lifted& lifted) {
    const auto is_missing = [&](ColumnId id) { return isParameter(id) && !columnFor(id, lifted); };
    if (std::ranges::any_of(columnsOf(*expression), is_missing)) joinParameterValues(node, lifted);
    return readTied(expression, lifted);
  }

  /// A new column for each parameter.
  Lifted newTies() {
    Lifted lifted;
    for (const ColumnId id : ids_) {
      const ExpressionPtr parameter = columnOf(plan_, id);
      lifted.ties.push_back({plan_.addColumn(parameter->name, parameter->type), parameter, true});
    }
    return lifted;
  }

  /// Pairs the node's rows with the distinct values of the parameters to which they belong.
  void joinParameterValues(PlanNode& node, Lifted& lifted) {
    constexpr size_t kMaxCopiedSteps = 1000;
    copied_steps_ += countSteps(outer_);
    if (copied_steps_ > kMaxCopiedSteps) {
      throw Error(ErrorCode::TOO_BIG_AST, "A correlated subquery repeats over {} steps of its query", kMaxCopiedSteps);
    }
    Lifted all = newTies();
    ProjectStep project;
    for (size_t i = 0; i < ids_.size(); ++i) project.items.push_back({all.ties[i].inner, parameters_[i].value});
    PlanNode values = outer_;
    addStep(values, std::move(project));
    addStep(values, AggregateStep{.keys = tiedColumns(all)});
    addJoin(values, std::move(node), {});
    addToJoin(values, lifted, [&](const ExpressionPtr& expression) { return readTied(expression, all); });
    node = std::move(values);
    lifted = std::move(all);
  }

  const PlanNode& outer_;
  const std::span<const Parameter> parameters_;
  std::vector<ColumnId> ids_;
  Plan& plan_;
  const FunctionContext& functions_;
  size_t copied_steps_ = 0;
};
}  // namespace

void joinCorrelated(PlanNode& outer, PlanNode subquery, JoinStep step, std::span<const Parameter> parameters,
                    Plan& plan, const FunctionContext& functions) {
  Decorrelator decorrelator(outer, parameters, plan, functions);
  const Lifted lifted = decorrelator.lift(subquery);
  addJoin(outer, std::move(subquery), std::move(step));
  decorrelator.addToJoin(outer, lifted, [&](const ExpressionPtr& expression) {
    return rewrite(expression, [&](const ExpressionPtr& part) -> ExpressionPtr {
      const auto found = std::ranges::find(parameters, part->column, &Parameter::id);
      return part->isColumn() && found != parameters.end() ? found->value : nullptr;
    });
  });
}
}  // namespace stoa
