#include "engine/binder/correlated_subqueries.h"
#include <algorithm>
#include "engine/binder/step_builder.h"
#include "engine/binder/subquery_binder.h"
#include "engine/plan/join_conditions.h"
#include "sql/formatter.h"

namespace stoa {
namespace {
using Matches = JoinStep::Matches;

bool makesOneGroup(const PlanNode& node) { return node.as<AggregateStep>() && node.as<AggregateStep>()->keys.empty(); }

bool hasOneRowAtMost(const PlanNode& node) {
  if (const auto* limit = node.as<LimitStep>(); limit != nullptr && limit->limit && *limit->limit <= 1) return true;
  const bool adds_no_rows = node.as<ProjectStep>() || node.as<FilterStep>() || node.as<SortStep>();
  return makesOneGroup(node) || (adds_no_rows && hasOneRowAtMost(node.inputs[0]));
}

/// Removes the steps on top that leave some row if there is any.
void keepWhatDecidesExistence(PlanNode& node) {
  const auto* limit = node.as<LimitStep>();
  if (!(limit != nullptr && limit->offset == 0 && limit->limit != 0) && !node.as<ProjectStep>() &&
      !node.as<SortStep>() && !node.as<DistinctStep>()) {
    return;
  }
  PlanNode input = std::move(node.inputs[0]);
  node = std::move(input);
  keepWhatDecidesExistence(node);
}

/// Keeps the rows that equal the value on the left of IN.
void keepEqualRows(PlanNode& node, const SubqueryQuestion& question, OuterQuery& outer, const Plan& plan,
                   const FunctionContext& functions) {
  const std::vector<ColumnId> columns = node.outputs();
  const std::vector<ExpressionPtr> fields = fieldsOf(question.value, columns.size(), functions);
  Conditions equalities;
  for (size_t i = 0; i < columns.size(); ++i) {
    equalities.push_back(makeCall(question.nulls_match ? "isNotDistinctFrom" : "equals",
                                  {outer.share(fields[i]), columnOf(plan, columns[i])}, functions));
  }
  addStep(node, FilterStep{allOf(std::move(equalities), functions)});
}

/// Leaves one column, which is NULL by default.
ColumnId makeScalar(PlanNode& node, Plan& plan, const FunctionContext& functions) {
  const std::vector<ColumnId> columns = node.outputs();
  if (columns.size() != 1) {
    throw Error(ErrorCode::NUMBER_OF_COLUMNS_DOESNT_MATCH, "A correlated scalar subquery must have one column, not {}",
                columns.size());
  }
  const ExpressionPtr value = columnOf(plan, columns[0]);
  const DataType type = value->type.withNullable(!value->type.isNested());
  const ColumnId result = plan.addColumn({}, type);
  addStep(node, ProjectStep{{{result, makeCast(value, type, functions)}}});
  return result;
}
}  // namespace

ExpressionPtr CorrelatedSubqueries::add(const ast::Select& written, BoundQuery query, const SubqueryQuestion& question,
                                        OuterQuery& outer, Plan& plan, const FunctionContext& functions) {
  Subquery subquery{formatSelect(written), question.use, std::move(query.node), {.kind = JoinStep::Kind::Left}};
  PlanNode& node = subquery.node;
  if (question.use == SubqueryUse::Scalar) {
    subquery.step.matches = hasOneRowAtMost(node) ? Matches::All : Matches::Single;
    subquery.result = makeScalar(node, plan, functions);
  } else {
    if (question.use == SubqueryUse::Set) keepEqualRows(node, question, outer, plan, functions);
    keepWhatDecidesExistence(node);
    if (makesOneGroup(node)) return makeConstant(Value(1U), TypeId::UInt8);
    addStep(node, ProjectStep{});
    subquery.step.matches = Matches::Mark;
    subquery.step.mark = subquery.result = plan.addColumn({}, TypeId::UInt8);
  }
  subquery.parameters = outer.parameters();
  subquery.functions = &functions;

  // One that is written twice must be one column, or GROUP BY would not know it again.
  auto same = std::ranges::find_if(subqueries_, [&](const Subquery& known) {
    return known.text == subquery.text && known.use == subquery.use && question.use != SubqueryUse::Set &&
           std::ranges::equal(known.parameters, subquery.parameters, SameExpression(), &Parameter::value,
                              &Parameter::value);
  });
  if (same == subqueries_.end()) same = subqueries_.insert(same, std::move(subquery));
  ExpressionPtr answer = makeColumn(same->result, "(" + same->text + ")", plan.columns[same->result].type);
  if (question.use != SubqueryUse::Set) return answer;
  if (question.negated) answer = makeCall("not", {answer}, functions);
  if (question.nulls_match || !question.value->type.isNullable()) return answer;
  return makeCall("if", {makeCall("isNull", {question.value}, functions), makeLiteral(Value()), answer}, functions);
}

const CorrelatedSubqueries::Subquery* CorrelatedSubqueries::find(ColumnId result) const {
  const auto found = std::ranges::find(subqueries_, result, &Subquery::result);
  return found == subqueries_.end() ? nullptr : &*found;
}

std::vector<ExpressionPtr> CorrelatedSubqueries::stagesOf(const ExpressionPtr& condition) const {
  const auto reads_subquery = [this](const ExpressionPtr& part) {
    return std::ranges::any_of(columnsOf(*part), [this](ColumnId id) { return find(id) != nullptr; });
  };
  Conditions plain;
  Conditions stages;
  for (ExpressionPtr& part : splitConjuncts(condition)) {
    const bool waits = reads_subquery(part) || (part->can_throw && !stages.empty());
    (waits ? stages : plain).push_back(std::move(part));
  }
  if (!plain.empty()) stages.insert(stages.begin(), allOf(std::move(plain), *subqueries_[0].functions));
  return stages;
}

void CorrelatedSubqueries::join(const Expression& expression, StepBuilder& steps) const {
  for (const ColumnId id : columnsOf(expression)) {
    const Subquery* subquery = find(id);
    if (subquery == nullptr || std::ranges::count(steps.node().outputs(), id) > 0) continue;
    std::vector<Parameter> parameters = subquery->parameters;
    for (const Parameter& parameter : parameters) steps.joinArrays(parameter.value);
    for (Parameter& parameter : parameters) parameter.value = steps.resolve(parameter.value);
    std::vector<ColumnId> outputs = steps.node().outputs();
    joinCorrelated(steps.node(), subquery->node, subquery->step, parameters, steps.plan(), *subquery->functions);
    outputs.push_back(id);
    steps.node().as<JoinStep>()->columns = std::move(outputs);
    steps.noteComputed({});
  }
}
}  // namespace stoa
