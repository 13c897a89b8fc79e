// Turns sum(x + c) into sum(x) + c * count(x), so that sums of one column with different constants share their work.
// Only for integers, whose sums are exact modulo 2^64 either way.
#include <algorithm>
#include "engine/context/context.h"
#include "engine/optimizer/rules.h"

namespace stoa {
namespace {
struct Shift {
  ExpressionPtr varying;
  ExpressionPtr constant;
  bool constant_first;
  std::string operation;
};

bool keepsEveryValue(const DataType& from, const DataType& to) {
  if (!from.isInteger() || from.isNullable() != to.isNullable()) return false;
  const size_t width = widthOf(to.physical());
  return width == sizeof(UInt64) ||
         (widthOf(from.physical()) < width && (to.isSignedInteger() || !from.isSignedInteger()));
}

/// Integer `plus` and `minus` widen their result, so they wrap around only at 64 bits, as the sum does.
std::optional<Shift> asShift(const ExpressionPtr& argument) {
  if (!argument || !(argument->isCall("plus") || argument->isCall("minus")) || !argument->deterministic)
    return std::nullopt;
  const bool constant_first = argument->arguments[0]->isConstant();
  ExpressionPtr constant = argument->arguments[constant_first ? 0 : 1];
  ExpressionPtr varying = argument->arguments[constant_first ? 1 : 0];
  if (!constant->isConstant() || !constant->type.isInteger() || constant->type.isNullable() ||
      !varying->type.isInteger()) {
    return std::nullopt;
  }
  while (varying->isCall("CAST") && keepsEveryValue(varying->arguments[0]->type, varying->type)) {
    varying = varying->arguments[0];
  }
  return Shift{varying, constant, constant_first, argument->name};
}

class SumSplitter {
 public:
  SumSplitter(AggregateStep& aggregate, ProjectStep& inputs, Plan& plan)
      : aggregate_(aggregate), inputs_(inputs), plan_(plan) {}

  std::optional<Shift> shiftOf(const AggregateStep::Item& item) const {
    return isPlain(item, "sum") ? asShift(definitionOf(inputs_, item.arguments[0])) : std::nullopt;
  }

  /// Returns how the sums that it removed are now computed.
  ProjectStep split(const FunctionContext& functions) {
    std::vector<std::pair<ColumnId, Shift>> shifted;
    std::erase_if(aggregate_.items, [&](const AggregateStep::Item& item) {
      const std::optional<Shift> shift = shiftOf(item);
      if (shift) shifted.emplace_back(item.id, *shift);
      return shift.has_value();
    });
    ProjectStep results;
    for (const auto& [id, shift] : shifted) {
      const ColumnId varying = input(shift.varying);
      std::vector operands{total("sum", varying),
                           makeCall("multiply", {total("count", varying), shift.constant}, functions)};
      if (shift.constant_first) std::swap(operands[0], operands[1]);
      const ExpressionPtr sum = makeCall(shift.operation, std::move(operands), functions);
      results.items.push_back({id, makeCast(sum, plan_.columns[id].type, functions)});
    }
    return results;
  }

 private:
  ColumnId input(const ExpressionPtr& expression) {
    for (const ProjectStep::Item& item : inputs_.items) {
      if (sameExpression(*item.expression, *expression)) return item.id;
    }
    inputs_.items.push_back(
        {expression->isColumn() ? expression->column : plan_.addColumn({}, expression->type), expression});
    return inputs_.items.back().id;
  }

  ExpressionPtr total(std::string_view function, ColumnId argument) {
    for (const AggregateStep::Item& item : aggregate_.items) {
      if (isPlain(item, function) && item.arguments.size() == 1 && item.arguments[0] == argument)
        return columnOf(plan_, item.id);
    }
    BoundAggregate bound = bindAggregate(function, {}, std::span(&plan_.columns[argument].type, 1));
    const ColumnId id = plan_.addColumn({}, bound.result);
    aggregate_.items.push_back({id, std::move(bound), {argument}});
    return columnOf(plan_, id);
  }

  AggregateStep& aggregate_;
  ProjectStep& inputs_;
  Plan& plan_;
};
}  // namespace

void splitShiftedSums(Plan& plan, const Context& context) {
  forEachNode(plan.root, [&](PlanNode& node) {
    auto* aggregate = node.as<AggregateStep>();
    auto* inputs = inputAs<ProjectStep>(node);
    if (aggregate == nullptr || inputs == nullptr) return;
    SumSplitter splitter(*aggregate, *inputs, plan);
    const auto count =
        std::ranges::count_if(aggregate->items, [&](const auto& item) { return splitter.shiftOf(item).has_value(); });
    // For a lone sum the count would be one more state in every group.
    if (count < (aggregate->keys.empty() ? 1 : 2)) return;
    const std::vector<ColumnId> outputs = node.outputs();
    restoreOutputs(node, outputs, splitter.split(context.functionContext()), plan);
  });
}
}  // namespace stoa
