// Makes, compares and walks expressions.
#include "engine/expressions/expression.h"
#include <algorithm>
#include <bit>
#include "common/text/column_writer.h"
#include "common/types/supertype.h"
#include "common/vectors/vector_ops.h"
#include "engine/functions/function_registry.h"

namespace stoa {
namespace {
constexpr size_t kMaxNodes = 500'000;
/// A larger result is computed when the query runs, where its memory is charged.
constexpr size_t kMaxFoldedBytes = size_t{8} << 20;

size_t mixHash(size_t hash, size_t item) { return (std::rotl(hash, 23) ^ item) * 0x9E3779B97F4A7C15; }

size_t hashOf(const Value& value) {
  if (value.kind() == Value::Kind::String) return std::hash<std::string>()(value.string());
  if (value.isNumber()) return std::hash<Float64>()(value.as<Float64>());
  size_t hash = 1;
  if (value.isNull()) return hash;
  for (const Value& item : value.list()) hash = mixHash(hash, hashOf(item));
  return hash;
}

/// Unlike ==, tells 0.0 from -0.0.
bool sameValue(const Value& left, const Value& right) {
  if (left.kind() != right.kind()) return left == right;
  if (left.kind() == Value::Kind::List) return std::ranges::equal(left.list(), right.list(), sameValue);
  if (left.kind() != Value::Kind::Float) return left == right;
  return std::bit_cast<UInt64>(left.as<Float64>()) == std::bit_cast<UInt64>(right.as<Float64>());
}

DataType literalType(const Value& value) {
  switch (value.kind()) {
    case Value::Kind::Null:
      return DataType(TypeId::Nothing).withNullable();
    case Value::Kind::Float:
      return TypeId::Float64;
    case Value::Kind::String:
      return TypeId::String;
    case Value::Kind::List: {
      std::vector<DataType> types;
      for (const Value& item : value.list()) types.push_back(literalType(item));
      return DataType::array(supertype(types));
    }
    default: {
      const bool negative = value < Value(0);
      const size_t bits = negative ? std::bit_width(~value.as<UInt64>()) + 1 : std::bit_width(value.as<UInt64>());
      return integerType(negative, std::bit_ceil((bits + 7) / 8));
    }
  }
}

/// Null if the call is better left to the evaluator.
ExpressionPtr fold(const BoundFunction& function, std::span<const ExpressionPtr> arguments) {
  if (!function.deterministic || !std::ranges::all_of(arguments, &Expression::isConstant)) return nullptr;
  try {
    std::vector<Vector> values;
    values.reserve(arguments.size());
    for (const ExpressionPtr& argument : arguments)
      values.push_back(Vector::constant(argument->type, argument->value, 1));
    const Vector result = applyFunction(function, values, 1);
    return byteSize(result.base()) > kMaxFoldedBytes ? nullptr : makeConstant(result.valueAt(0), function.result);
  } catch (const Error&) {
    if (!function.can_throw) throw;
    return nullptr;
  }
}

ExpressionPtr assembleCall(std::string_view name, std::shared_ptr<const BoundFunction> function,
                           std::vector<ExpressionPtr> arguments) {
  if (ExpressionPtr folded = fold(*function, arguments)) return folded;
  Expression call{.kind = Expression::Kind::Call, .type = function->result, .name = std::string(name)};
  call.hash = std::hash<std::string_view>()(name);
  call.deterministic = function->deterministic;
  call.can_throw = function->can_throw;
  for (const ExpressionPtr& argument : arguments) {
    call.hash = mixHash(call.hash, argument->hash);
    call.nodes += argument->nodes;
    call.deterministic &= argument->deterministic;
    call.can_throw |= argument->can_throw;
  }
  if (call.nodes > kMaxNodes) throw Error(ErrorCode::TOO_BIG_AST, "An expression has more than {} parts", kMaxNodes);
  call.function = std::move(function);
  call.arguments = std::move(arguments);
  return std::make_shared<Expression>(std::move(call));
}

/// Nullable if any argument is, and LowCardinality if the only one that varies is.
DataType wrapResult(const DataType& result, std::span<const ExpressionPtr> arguments) {
  if (result.isNested()) return result;
  bool nullable = result.isNullable();
  bool low_cardinality = false;
  size_t varying = 0;
  for (const ExpressionPtr& argument : arguments) {
    nullable |= argument->type.isNullable();
    low_cardinality |= argument->type.isLowCardinality() && !argument->isConstant();
    varying += !argument->isConstant();
  }
  return result.withNullable(nullable).withLowCardinality(low_cardinality && varying == 1);
}

bool isAlwaysNull(const ExpressionPtr& expression) {
  return expression->type.id() == TypeId::Nothing && expression->type.isNullable();
}

ExpressionPtr bindCall(const FunctionEntry& entry, std::string_view name, std::vector<ExpressionPtr> arguments,
                       const FunctionContext& context) {
  if (!entry.sees_nulls && std::ranges::any_of(arguments, isAlwaysNull)) return makeLiteral(Value());
  Call call(name, std::move(arguments), context, entry.sees_nulls);
  Binding binding = entry.bind(call);
  if (auto* replacement = std::get_if<ExpressionPtr>(&binding)) return std::move(*replacement);
  auto bound = std::make_shared<BoundFunction>(std::get<BoundFunction>(std::move(binding)));
  bound->sees_nulls = call.seesNulls();
  if (!bound->sees_nulls) bound->result = wrapResult(bound->result, call.arguments());
  return assembleCall(name, std::move(bound), std::move(call.arguments()));
}

void collectColumns(const Expression& expression, std::vector<ColumnId>& columns) {
  if (expression.isColumn() && std::ranges::count(columns, expression.column) == 0)
    columns.push_back(expression.column);
  for (const ExpressionPtr& argument : expression.arguments) collectColumns(*argument, columns);
}
}  // namespace

ExpressionPtr makeColumn(ColumnId column, std::string name, DataType type) {
  return std::make_shared<Expression>(Expression{.kind = Expression::Kind::Column,
                                                 .type = std::move(type),
                                                 .column = column,
                                                 .name = std::move(name),
                                                 .hash = mixHash(1, column)});
}

ExpressionPtr makeConstant(Value value, DataType type) {
  const size_t hash = mixHash(static_cast<size_t>(type.id()), hashOf(value));
  return std::make_shared<Expression>(
      Expression{.kind = Expression::Kind::Constant, .type = std::move(type), .value = std::move(value), .hash = hash});
}

ExpressionPtr makeLiteral(Value value) {
  DataType type = literalType(value);
  if (type.isInteger() && !type.isSignedInteger()) value = Value(value.as<UInt64>());
  return makeConstant(std::move(value), std::move(type));
}

ExpressionPtr makeCall(std::string_view function, std::vector<ExpressionPtr> arguments,
                       const FunctionContext& context) {
  const FunctionEntry& entry = FunctionRegistry::instance().get(function);
  return bindCall(entry, entry.name(), std::move(arguments), context);
}

ExpressionPtr makeCast(ExpressionPtr expression, const DataType& type, const FunctionContext& context) {
  if (expression->type == type) return expression;
  // Arithmetic widens nearly every literal, and binding and running a CAST for each would dominate planning.
  const DataType& from = expression->type;
  if (expression->isConstant() && from.isInteger() && type.isInteger() && !from.isNullable() &&
      widthOf(from.physical()) < widthOf(type.physical()) && (type.isSignedInteger() || !from.isSignedInteger())) {
    const Value& value = expression->value;
    return makeConstant(type.isSignedInteger() ? Value(value.as<Int64>()) : Value(value.as<UInt64>()), type);
  }
  return bindCall(FunctionRegistry::instance().get("_CAST"), "CAST",
                  {std::move(expression), makeLiteral(Value(type.name()))}, context);
}

ExpressionPtr withArguments(const Expression& call, std::vector<ExpressionPtr> arguments) {
  return assembleCall(call.name, call.function, std::move(arguments));
}

bool sameExpression(const Expression& left, const Expression& right) {
  if (&left == &right) return true;
  if (left.hash != right.hash || left.kind != right.kind || left.type != right.type) return false;
  if (left.isColumn()) return left.column == right.column;
  if (left.isConstant()) return sameValue(left.value, right.value);
  const auto same = [](const ExpressionPtr& one, const ExpressionPtr& other) { return sameExpression(*one, *other); };
  return left.name == right.name && std::ranges::equal(left.arguments, right.arguments, same);
}

ExpressionPtr rewrite(const ExpressionPtr& root, const std::function<ExpressionPtr(const ExpressionPtr&)>& replace) {
  if (ExpressionPtr replacement = replace(root)) return replacement;
  std::vector<ExpressionPtr> arguments;
  arguments.reserve(root->arguments.size());
  for (const ExpressionPtr& argument : root->arguments) arguments.push_back(rewrite(argument, replace));
  return arguments == root->arguments ? root : withArguments(*root, std::move(arguments));
}

std::vector<ColumnId> columnsOf(const Expression& expression) {
  std::vector<ColumnId> columns;
  collectColumns(expression, columns);
  return columns;
}

std::vector<ExpressionPtr> splitConjuncts(const ExpressionPtr& condition) {
  if (!condition->isCall("and")) return {condition};
  std::vector<ExpressionPtr> conjuncts;
  for (const ExpressionPtr& operand : condition->arguments) {
    for (ExpressionPtr& conjunct : splitConjuncts(operand)) conjuncts.push_back(std::move(conjunct));
  }
  return conjuncts;
}

std::string toString(const Expression& expression) {
  if (expression.isColumn()) return expression.name;
  if (expression.isConstant()) return formatValue(expression.type, expression.value, TextStyle::Quoted);
  std::string arguments;
  for (const ExpressionPtr& argument : expression.arguments) {
    arguments += (arguments.empty() ? "" : ", ") + toString(*argument);
  }
  return expression.name + "(" + arguments + ")";
}
}  // namespace stoa
