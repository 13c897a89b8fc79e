#include "engine/binder/join_steps.h"
#include <algorithm>
#include "common/text/ascii.h"
#include "engine/context/settings.h"

namespace stoa {
namespace {
using Kind = JoinStep::Kind;
using Matches = JoinStep::Matches;

Matches defaultMatches(std::string_view strictness) {
  if (equalsIgnoringCase(strictness, "ALL")) return Matches::All;
  if (equalsIgnoringCase(strictness, "ANY")) return Matches::Any;
  throw Error(strictness.empty() ? ErrorCode::EXPECTED_ALL_OR_ANY : ErrorCode::BAD_ARGUMENTS,
              "A JOIN must say ALL or ANY, since join_default_strictness is '{}' and so neither", strictness);
}

bool callsArrayJoin(const Expression& expression) {
  const auto calls_it = [](const ExpressionPtr& argument) { return callsArrayJoin(*argument); };
  return !expression.deterministic &&
         (expression.isCall("arrayJoin") || std::ranges::any_of(expression.arguments, calls_it));
}

/// Takes the one inequality between the sides out of `conditions`.
JoinStep::Asof takeInequality(PlanNode& join, Conditions& conditions, Plan& plan, const FunctionContext& functions) {
  const JoinSides sides(join);
  const auto is_inequality = [&](const ExpressionPtr& condition) {
    const bool compares = condition->isCall("less") || condition->isCall("lessOrEquals") ||
                          condition->isCall("greater") || condition->isCall("greaterOrEquals");
    return compares && sides.operandsOf(*condition);
  };
  if (std::ranges::count_if(conditions, is_inequality) != 1) {
    throw Error(ErrorCode::INVALID_JOIN_ON_EXPRESSION,
                "An ASOF JOIN takes exactly one comparison of its two sides with <, <=, > or >=");
  }
  const ExpressionPtr inequality = *std::ranges::find_if(conditions, is_inequality);
  std::erase(conditions, inequality);
  const JoinSides::Operands operands = *sides.operandsOf(*inequality);
  const DataType& type = operands.left->type;
  if (!type.isNumber() && !type.isDecimal() && !type.isDateOrTime() && !type.isEnum()) {
    throw Error(ErrorCode::BAD_TYPE_OF_FIELD, "An ASOF JOIN compares numbers, dates or times, not {}", type.name());
  }
  return {computeKey(join, operands, plan, functions), inequality->name.starts_with("greater") != operands.swapped,
          inequality->name.ends_with("OrEquals")};
}
}  // namespace

JoinStep joinStepOf(const ast::Join& join, const Settings& settings) {
  constexpr Kind kKinds[] = {Kind::Inner, Kind::Left, Kind::Right, Kind::Full};
  constexpr Matches kMatches[] = {Matches::All,  Matches::All,  Matches::Any,
                                  Matches::Semi, Matches::Anti, Matches::Asof};
  if (join.kind == ast::Join::Kind::Cross) return {};
  JoinStep step{kKinds[static_cast<size_t>(join.kind)], kMatches[static_cast<size_t>(join.strictness)]};
  if (join.strictness == ast::Join::Strictness::Unspecified) {
    step.matches = defaultMatches(settings.join_default_strictness);
  }
  if (step.matches == Matches::Any && step.kind == Kind::Full) {
    throw Error(ErrorCode::NOT_IMPLEMENTED, "ANY FULL JOIN is not implemented");
  }
  if (step.matches == Matches::Asof && step.kind != Kind::Inner && step.kind != Kind::Left) {
    throw Error(ErrorCode::NOT_IMPLEMENTED, "ASOF JOIN is implemented only as an INNER or a LEFT join");
  }
  return step;
}

void checkJoinCondition(const Expression& condition) {
  if (!condition.type.isNumber() && condition.type.id() != TypeId::Nothing) {
    throw Error(ErrorCode::INVALID_JOIN_ON_EXPRESSION, "What follows ON must be a condition, but has type {}",
                condition.type.name());
  }
  if (callsArrayJoin(condition)) throw Error(ErrorCode::NOT_IMPLEMENTED, "arrayJoin in JOIN ON is not implemented");
}

void addJoinSteps(PlanNode& left, PlanNode right, JoinStep step, Conditions conditions, Plan& plan,
                  const FunctionContext& functions) {
  addJoin(left, std::move(right), std::move(step));
  JoinStep& join = *left.as<JoinStep>();
  if (join.matches == Matches::Asof) join.asof = takeInequality(left, conditions, plan, functions);
  addJoinConditions(left, conditions, plan, functions);
}
}  // namespace stoa
