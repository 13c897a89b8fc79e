// Scans only the lengths of a string column whose bytes nothing looks at.
#include "engine/context/context.h"
#include "engine/optimizer/rules.h"

namespace stoa {
namespace {
/// The function that, given the length and 0, answers as `call` does; "" for the length itself.
std::optional<std::string_view> overLength(const Expression& call) {
  if (call.arguments.empty() || !call.arguments[0]->isColumn() || !call.arguments[0]->type.isString())
    return std::nullopt;
  if (call.name == "length") return "";
  if (call.name == "empty") return "equals";
  if (call.name == "notEmpty") return "notEquals";
  const bool compares = call.name == "equals" || call.name == "notEquals" || call.name == "greater";
  const bool with_empty =
      compares && call.arguments[1]->isConstant() && call.arguments[1]->value == Value(std::string_view());
  return with_empty ? std::optional<std::string_view>(call.name) : std::nullopt;
}

void markBytesRead(const Expression& expression, std::vector<bool>& bytes_read) {
  if (expression.isColumn()) bytes_read[expression.column] = true;
  if (overLength(expression)) return;
  for (const ExpressionPtr& argument : expression.arguments) markBytesRead(*argument, bytes_read);
}

std::vector<bool> findBytesRead(const ScanRequest& request, const ProjectStep* project, const Plan& plan) {
  std::vector<bool> bytes_read(plan.columns.size());
  for (const ExpressionPtr& filter : request.filters) {
    markBytesRead(*filter, bytes_read);
    // `key = ''` picks one value out of many, which the indexes can do only on the column itself.
    if (filter->isCall("equals")) markBytesRead(*filter->arguments[0], bytes_read);
  }
  if (project != nullptr) {
    for (const ProjectStep::Item& item : project->items) markBytesRead(*item.expression, bytes_read);
  } else {
    for (size_t i = 0; i < request.output_count; ++i) bytes_read[request.columns[i].id] = true;
  }
  return bytes_read;
}

void switchToLengths(ScanColumn& column, ScanRequest& request, ProjectStep* project, Plan& plan,
                     const FunctionContext& functions) {
  const ColumnId strings = column.id;
  const DataType type = DataType(TypeId::UInt64).withNullable(plan.columns[strings].type.isNullable());
  column.id = plan.addColumn(plan.columns[strings].name + ".size", type);
  column.content = ScanColumn::Content::Lengths;
  const ExpressionPtr lengths = columnOf(plan, column.id);
  const auto replace = [&](const ExpressionPtr& part) -> ExpressionPtr {
    const std::optional<std::string_view> function = overLength(*part);
    if (!function || part->arguments[0]->column != strings) return nullptr;
    const ExpressionPtr result =
        function->empty() ? lengths : makeCall(*function, {lengths, makeLiteral(Value(0U))}, functions);
    return makeCast(result, part->type, functions);
  };
  for (ExpressionPtr& filter : request.filters) filter = rewrite(filter, replace);
  if (project == nullptr) return;
  for (ProjectStep::Item& item : project->items) item.expression = rewrite(item.expression, replace);
}

void visit(PlanNode& node, ProjectStep* above, Plan& plan, const Context& context) {
  for (PlanNode& input : node.inputs) visit(input, node.as<ProjectStep>(), plan, context);
  auto* scan = node.as<ScanStep>();
  if (scan == nullptr || !scan->table->supportsPushdown()) return;
  const std::vector<bool> bytes_read = findBytesRead(scan->request, above, plan);
  for (ScanColumn& column : scan->request.columns) {
    if (plan.columns[column.id].type.isString() && !bytes_read[column.id]) {
      switchToLengths(column, scan->request, above, plan, context.functionContext());
    }
  }
}
}  // namespace

void readLengths(Plan& plan, const Context& context) { visit(plan.root, nullptr, plan, context); }
}  // namespace stoa
