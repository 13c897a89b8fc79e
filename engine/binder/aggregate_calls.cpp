// The part of ExpressionBinder that binds calls of aggregate and window functions.
#include <string>
#include <utility>
#include "common/text/ascii.h"
#include "engine/aggregates/aggregate_registry.h"
#include "engine/binder/expression_binder.h"
#include "engine/binder/window_binder.h"
#include "engine/context/settings.h"
#include "engine/operators/windows/frame_aggregation.h"
#include "sql/formatter.h"

namespace stoa {
namespace {
using Nulls = ast::Expr::Nulls;

std::vector<Value> bindParameters(const ast::Expr& call, ExpressionBinder& binder) {
  std::vector<Value> values;
  for (const ExpressionPtr& parameter : binder.bindList(call.parameters)) {
    if (!columnsOf(*parameter).empty()) {
      throw Error(ErrorCode::BAD_ARGUMENTS, "The parameters of {} must be constants", call.name);
    }
    values.push_back(evaluateConstant(
        parameter->type.isDecimal() ? makeCast(parameter, TypeId::Float64, binder.functions()) : parameter));
  }
  return values;
}

/// A function's name, as RESPECT NULLS or IGNORE NULLS changes it.
std::string nameForNulls(const std::string& written, Nulls nulls) {
  constexpr std::string_view kSuffix = "_respect_nulls";
  if (nulls == Nulls::Unspecified) return written;
  if (written.ends_with("If") && isAggregateFunction(written)) {
    return nameForNulls(written.substr(0, written.size() - 2), nulls) + "If";
  }
  const AggregateRegistry& registry = AggregateRegistry::instance();
  const AggregateRegistry::Spelling* spelling = registry.find(written);
  std::string name = spelling != nullptr && !spelling->distinct ? spelling->definition->name : written;
  if (name.ends_with(kSuffix)) name.resize(name.size() - kSuffix.size());
  if (nulls == Nulls::Respect && registry.find(name.append(kSuffix)) == nullptr) {
    throw Error(ErrorCode::NOT_IMPLEMENTED, "RESPECT NULLS is not implemented for {}", written);
  }
  return name;
}

BoundAggregate bindFunction(const ast::Expr& call, std::span<const Value> parameters,
                            std::span<const ExpressionPtr> arguments, const FunctionContext& context) {
  std::vector<DataType> types;
  types.reserve(arguments.size());
  for (const ExpressionPtr& argument : arguments) types.push_back(argument->type);
  std::string name = nameForNulls(call.name, call.nulls);
  bool distinct = call.distinct;
  if (const Settings* settings = context.settings.get()) {
    if (equalsIgnoringCase(name, distinct ? "count" : "countDistinct")) {
      name = settings->count_distinct_implementation;
      distinct = false;
    }
    if (settings->aggregate_functions_null_for_empty) name = withNullForEmpty(name);
  }
  return bindAggregate({name, parameters, std::move(types), distinct, context.time_zone});
}

void bindOverFrames(const ast::Expr& call, const FunctionContext& context, WindowCall& bound) {
  const BoundAggregate aggregate = bindFunction(call, bound.parameters, bound.arguments, context);
  bound.name = aggregate.name + (aggregate.distinct ? "Distinct" : "") + (aggregate.filtered ? "If" : "");
  bound.function = {aggregate.result, [aggregate](const WindowRows& rows, const WindowFrame& frame, Vectors arguments) {
                      return aggregateFrames(aggregate, arguments, rows.frames(frame));
                    }};
}

void checkWindowFunction(const WindowFunction& function, const ast::Expr& call, const WindowCall& bound,
                         bool has_frame) {
  if (call.nulls == Nulls::Respect) {
    throw Error(ErrorCode::NOT_IMPLEMENTED, "RESPECT NULLS is not implemented for {}", call.name);
  }
  if (call.distinct || !call.parameters.empty()) {
    throw Error(ErrorCode::BAD_ARGUMENTS, "{} takes neither DISTINCT nor parameters", call.name);
  }
  if (function.needs_order && bound.keys.size() == bound.partition_keys) {
    throw Error(ErrorCode::BAD_ARGUMENTS, "{} needs a window with ORDER BY", call.name);
  }
  const bool is_whole = bound.frame.first == -WindowFrame::kUnbounded && bound.frame.last == WindowFrame::kUnbounded;
  if (function.refuses_frame && has_frame && !is_whole) {
    throw Error(ErrorCode::BAD_ARGUMENTS, "{} looks at the whole partition, so its window takes no frame", call.name);
  }
}
}  // namespace

void ExpressionBinder::requireAggregatesAllowed(const ast::Expr& call) const {
  if (query_ != nullptr && no_aggregates_in_.empty()) return;
  throw Error(ErrorCode::ILLEGAL_AGGREGATION, "{} function {} is not allowed in {}",
              call.window ? "Window" : "Aggregate", formatExpression(call),
              query_ == nullptr ? "this expression" : no_aggregates_in_);
}

ExpressionPtr ExpressionBinder::bindAggregateCall(const ast::Expr& call) {
  requireAggregatesAllowed(call);
  no_aggregates_in_ = "another aggregate function";
  auto hidden = std::exchange(lambda_parameters_, {});
  std::vector<Value> parameters = bindParameters(call, *this);
  std::vector<ExpressionPtr> arguments = bindList(call.arguments);
  lambda_parameters_ = std::move(hidden);
  no_aggregates_in_ = {};
  ++aggregates_met_;

  BoundAggregate aggregate = bindFunction(call, parameters, arguments, functions_);
  return query_->addAggregate(std::move(aggregate), std::move(parameters), std::move(arguments));
}

ExpressionPtr ExpressionBinder::bindWindowCall(const ast::Expr& call) {
  requireAggregatesAllowed(call);
  const ast::Window window = resolveWindow(*call.window, query_->namedWindows());
  auto hidden = std::exchange(lambda_parameters_, {});
  WindowCall bound{.name = call.name, .parameters = bindParameters(call, *this), .arguments = bindList(call.arguments)};
  bindWindow(window, *this, bound);
  lambda_parameters_ = std::move(hidden);
  ++aggregates_met_;

  if (const WindowFunction* function = findWindowFunction(call.name)) {
    checkWindowFunction(*function, call, bound, window.frame.has_value());
    Call checked(function->name, std::move(bound.arguments), functions_, true);
    bound.name = function->name;
    bound.function = function->bind(checked);
    bound.arguments = std::move(checked.arguments());
  } else {
    bindOverFrames(call, functions_, bound);
  }
  return query_->addWindowCall(std::move(bound));
}
}  // namespace stoa
