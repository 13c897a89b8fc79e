#include "engine/plan/join_conditions.h"
#include <algorithm>
#include "common/types/supertype.h"
#include "engine/plan/projection.h"

namespace stoa {
namespace {
/// Hash tables compare bits, for which NaN equals NaN and the NULLs within arrays equal each other.
bool bitsDecideEquality(const DataType& type) { return !type.isFloat() && !type.isNested(); }
}  // namespace

ColumnId computeIn(PlanNode& node, const ExpressionPtr& expression, Plan& plan) {
  if (expression->isColumn()) return expression->column;
  Projection projection = Projection::passing(node, plan);
  const ColumnId id = projection.share(expression);
  addStep(node, projection.finish());
  return id;
}

ExpressionPtr allOf(Conditions conditions, const FunctionContext& functions) {
  if (conditions.size() > 1) return makeCall("and", std::move(conditions), functions);
  return conditions.empty() ? nullptr : conditions[0];
}

bool readsOnly(const Expression& expression, std::span<const ColumnId> columns) {
  return std::ranges::all_of(columnsOf(expression), [&](ColumnId id) { return std::ranges::count(columns, id) > 0; });
}

std::optional<size_t> JoinSides::sideOf(const Expression& expression) const {
  const bool left = readsOnly(expression, columns_[0]);
  const bool right = readsOnly(expression, columns_[1]);
  return left == right ? std::nullopt : std::optional<size_t>(left ? 0 : 1);
}

std::optional<JoinSides::Operands> JoinSides::operandsOf(const Expression& call) const {
  if (call.arguments.size() != 2 || !call.deterministic) return std::nullopt;
  const std::optional<size_t> first = sideOf(*call.arguments[0]);
  const std::optional<size_t> second = sideOf(*call.arguments[1]);
  if (!first || !second || first == second) return std::nullopt;
  return Operands{call.arguments[*first], call.arguments[*second], *first == 1};
}

bool JoinSides::isKey(const Expression& condition) const {
  return (condition.isCall("equals") || condition.isCall("isNotDistinctFrom")) && operandsOf(condition) &&
         commonKeyType(condition.arguments[0]->type, condition.arguments[1]->type);
}

std::optional<DataType> commonKeyType(const DataType& left, const DataType& right) {
  const DataType types[] = {left.plain(), right.plain()};
  if (std::optional<DataType> shared = findSupertype(types)) return shared;
  if (left.isInteger() && right.isInteger()) return DataType::decimal(kMaxDecimalDigits, 0);
  const auto is_numeric = [](const DataType& type) { return type.isNumber() || type.isDecimal(); };
  return is_numeric(left) && is_numeric(right) ? std::optional<DataType>(TypeId::Float64) : std::nullopt;
}

void addJoin(PlanNode& left, PlanNode right, JoinStep step) {
  addStep(left, std::move(step));
  left.inputs.push_back(std::move(right));
  outputEverything(left);
}

void outputEverything(PlanNode& join) {
  JoinStep& step = *join.as<JoinStep>();
  step.columns = join.inputs[0].outputs();
  std::ranges::copy(join.inputs[1].outputs(), std::back_inserter(step.columns));
  if (step.mark) step.columns.push_back(*step.mark);
}

JoinStep::Key computeKey(PlanNode& join, const JoinSides::Operands& operands, Plan& plan,
                         const FunctionContext& functions) {
  const DataType types[] = {operands.left->type, operands.right->type};
  const std::optional<DataType> common = commonKeyType(types[0], types[1]);
  const DataType type = common ? *common : supertype(types);
  const auto compute = [&](size_t side, const ExpressionPtr& operand) {
    const bool fits = operand->type.plain() == type;
    const DataType target = type.withNullable(operand->type.isNullable());
    return computeIn(join.inputs[side], fits ? operand : makeCast(operand, target, functions), plan);
  };
  return {compute(0, operands.left), compute(1, operands.right)};
}

void addJoinConditions(PlanNode& join, const Conditions& conditions, Plan& plan, const FunctionContext& functions) {
  JoinStep& step = *join.as<JoinStep>();
  const JoinSides sides(join);
  Conditions others = step.condition ? splitConjuncts(step.condition) : Conditions();
  for (const ExpressionPtr& condition : conditions) {
    if (sides.isKey(*condition)) {
      JoinStep::Key key = computeKey(join, *sides.operandsOf(*condition), plan, functions);
      key.nulls_match = condition->isCall("isNotDistinctFrom");
      const bool is_enough = key.nulls_match || bitsDecideEquality(plan.columns[key.left].type);
      step.keys.push_back(std::move(key));
      if (is_enough) continue;
    }
    others.push_back(condition);
  }
  step.condition = allOf(std::move(others), functions);
}
}  // namespace stoa
