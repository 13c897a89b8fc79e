// INTERSECT and EXCEPT are a union too: it is grouped by all its columns, and counts how often each operand has a row.
#include "engine/binder/set_operation_binder.h"
#include <algorithm>
#include "engine/context/context.h"
#include "engine/functions/mixed_numbers.h"
#include "engine/operators/array_join.h"
#include "engine/plan/projection.h"

namespace stoa {
namespace {
using Kind = ast::SetOperation::Kind;
using Duplicates = ast::SetOperation::Duplicates;

std::string_view nameOf(Kind kind) {
  return kind == Kind::Union ? "UNION" : (kind == Kind::Intersect ? "INTERSECT" : "EXCEPT");
}

/// The first operand's names, with types that hold the values of all.
Schema commonHeader(std::span<const BoundQuery> operands, Kind kind) {
  Schema header = operands[0].header;
  for (const BoundQuery& operand : operands) {
    if (operand.header.size() == header.size()) continue;
    throw Error(ErrorCode::UNION_ALL_RESULT_STRUCTURES_MISMATCH,
                "The queries of {} differ in their number of columns: {} and {}", nameOf(kind), header.size(),
                operand.header.size());
  }
  for (size_t position = 0; position < header.size(); ++position) {
    std::vector<DataType> types;
    for (const BoundQuery& operand : operands) types.push_back(operand.header[position].type);
    header[position].type =
        sharedType(types).withLowCardinality(std::ranges::all_of(types, &DataType::isLowCardinality));
  }
  return header;
}

class SetOperationBuilder {
 public:
  SetOperationBuilder(Schema header, Plan& plan, const Context& context)
      : header_(std::move(header)),
        plan_(plan),
        functions_(context.functionContext()),
        threads_(context.maxThreads()) {}

  PlanNode unite(std::vector<PlanNode> branches) {
    UnionStep step;
    for (const ColumnId id : branches[0].outputs()) {
      const size_t position = step.columns.size();
      step.columns.push_back(
          plan_.addColumn(position < header_.size() ? header_[position].name : "branch", plan_.columns[id].type));
    }
    return {std::move(step), std::move(branches), threads_};
  }

  PlanNode compare(std::vector<PlanNode> operands, Kind kind, bool keeps_duplicates) {
    // EXCEPT needs to tell only the first operand from the others.
    const size_t sides = kind == Kind::Except ? 2 : operands.size();
    for (size_t i = 0; i < operands.size(); ++i) {
      Projection marked = Projection::passing(operands[i], plan_);
      for (size_t side = 0; side < sides; ++side) marked.append(makeLiteral(Value(side == std::min(i, sides - 1))));
      addStep(operands[i], marked.finish());
    }
    PlanNode node = unite(std::move(operands));
    std::vector<ColumnId> columns = node.outputs();
    const std::vector<ExpressionPtr> counts = countSides(node);
    const ExpressionPtr allowance = kind == Kind::Intersect ? call("least", counts)
                                    : keeps_duplicates      ? call("minus", counts)
                                                            : call("equals", {counts[1], makeLiteral(Value(0U))});
    addStep(node, FilterStep{call("greater", {allowance, makeLiteral(Value(0U))})});
    if (keeps_duplicates) repeatRows(node, allowance);
    Projection result(plan_);
    for (size_t i = 0; i < header_.size(); ++i) result.append(columnOf(plan_, columns[i]));
    addStep(node, result.finish());
    return node;
  }

 private:
  ExpressionPtr call(std::string_view function, std::vector<ExpressionPtr> arguments) const {
    return makeCall(function, std::move(arguments), functions_);
  }

  /// Groups by the header's columns, and sums each of the others.
  std::vector<ExpressionPtr> countSides(PlanNode& node) {
    AggregateStep step{.keys = node.outputs()};
    std::vector<ExpressionPtr> counts;
    for (const ColumnId mark : std::span(step.keys).subspan(header_.size())) {
      BoundAggregate sum = bindAggregate("sum", {}, {&plan_.columns[mark].type, 1});
      counts.push_back(columnOf(plan_, plan_.addColumn({}, sum.result)));
      step.items.push_back({counts.back()->column, std::move(sum), {mark}});
    }
    step.keys.resize(header_.size());
    addStep(node, std::move(step));
    return counts;
  }

  void repeatRows(PlanNode& node, const ExpressionPtr& times) {
    const ExpressionPtr copies = call("range", {times});
    Projection projection = Projection::passing(node, plan_);
    const ColumnId array = projection.append(copies);
    addStep(node, projection.finish());
    addStep(node, arrayJoinStep(array, plan_.addColumn({}, copies->type.children()[0])));
  }

  const Schema header_;
  Plan& plan_;
  const FunctionContext functions_;
  const size_t threads_;
};
}  // namespace

bool keepsDuplicates(const ast::SetOperation& operation, const Settings& settings) {
  if (operation.duplicates != Duplicates::Unspecified) return operation.duplicates == Duplicates::All;
  const std::string& mode = operation.kind == Kind::Union       ? settings.union_default_mode
                            : operation.kind == Kind::Intersect ? settings.intersect_default_mode
                                                                : settings.except_default_mode;
  if (!mode.empty()) return mode == "ALL";
  throw Error(ErrorCode::EXPECTED_ALL_OR_DISTINCT,
              "Write {0} ALL to keep duplicate rows, or {0} DISTINCT to remove them", nameOf(operation.kind));
}

void convertColumns(BoundQuery& query, const Schema& header, Plan& plan, const FunctionContext& functions) {
  const std::vector<ColumnId> ids = query.node.outputs();
  Projection converted(plan);
  for (size_t i = 0; i < ids.size(); ++i) {
    const DataType& type = header[i].type;
    converted.append(makeCast(checkedFor(type, columnOf(plan, ids[i]), functions), type, functions));
  }
  addStep(query.node, converted.finish());
}

BoundQuery bindSetOperation(const ast::Select& select, Plan& plan, const Surroundings& around) {
  const ast::SetOperation& operation = *select.set_operation;
  const bool keeps_duplicates = keepsDuplicates(operation, *around.context.settings());
  const WithScope with{select, select.with_subqueries.size(), around.with};
  Surroundings inside = around;
  inside.with = &with;
  ++inside.depth;
  std::vector<BoundQuery> operands;
  for (const ast::SelectPtr& operand : operation.operands) operands.push_back(bindQuery(*operand, plan, inside));

  BoundQuery result{.header = commonHeader(operands, operation.kind)};
  result.constants.resize(result.header.size());
  std::vector<PlanNode> nodes;
  for (BoundQuery& operand : operands) {
    convertColumns(operand, result.header, plan, around.context.functionContext());
    nodes.push_back(std::move(operand.node));
  }
  SetOperationBuilder builder(result.header, plan, around.context);
  if (operation.kind == Kind::Union) {
    result.node = builder.unite(std::move(nodes));
    if (!keeps_duplicates) addStep(result.node, DistinctStep{result.node.outputs()});
  } else {
    constexpr size_t kNodesPerMark = 4;
    if (operation.kind == Kind::Intersect)
      around.statement.limits.charge({kNodesPerMark * nodes.size() * nodes.size()});
    result.node = builder.compare(std::move(nodes), operation.kind, keeps_duplicates);
  }
  return result;
}
}  // namespace stoa
