// Bound expressions: immutable, typed trees that the optimizer rewrites and the evaluator runs.
#pragma once
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <vector>
#include "common/types/data_type.h"
#include "common/types/value.h"

namespace stoa {
struct BoundFunction;
struct FunctionContext;
struct Expression;
using ExpressionPtr = std::shared_ptr<const Expression>;

/// Names a column within one query's plan, whatever its position in a block.
using ColumnId = UInt32;

struct Expression {
  enum class Kind : UInt8 { Column, Constant, Call };

  Kind kind;
  DataType type;
  ColumnId column = 0;  ///< Of a Column.
  Value value;          ///< Of a Constant.
  /// A Column's name, for people only; or a Call's function by its canonical name, such as "equals".
  std::string name;
  std::shared_ptr<const BoundFunction> function;
  std::vector<ExpressionPtr> arguments;
  size_t hash = 0;            ///< Equal for expressions that are sameExpression().
  size_t nodes = 1;           ///< In the whole tree, counting a shared subtree each time. Limited, so walks end.
  bool deterministic = true;  ///< Of the whole tree.
  bool can_throw = false;     ///< Of the whole tree.

  bool isColumn() const { return kind == Kind::Column; }
  bool isConstant() const { return kind == Kind::Constant; }
  bool isCall(std::string_view function_name) const { return kind == Kind::Call && name == function_name; }
};

ExpressionPtr makeColumn(ColumnId column, std::string name, DataType type);
ExpressionPtr makeConstant(Value value, DataType type);
/// A constant of the smallest type that holds `value`.
ExpressionPtr makeLiteral(Value value);
/// Finds the function by any of its names, checks and converts the arguments, and folds constants. A constant call
/// that fails stays unfolded, to fail only if a row reaches it.
///
/// Shapes that rules rely on: `and` and `or` take two or more arguments. A comparison with a constant has the constant
/// converted (exactly, or the comparison is folded) and the other side left bare, on the left. `in` and `notIn` are
/// given a value, tuple or array, and end up with a constant Array of the left side's type: sorted, distinct, without
/// NULLs. Every conversion that is added here is a call of "CAST" whose first argument is the value.
ExpressionPtr makeCall(std::string_view function, std::vector<ExpressionPtr> arguments, const FunctionContext& context);
/// `expression` itself if it has that type already.
ExpressionPtr makeCast(ExpressionPtr expression, const DataType& type, const FunctionContext& context);
/// The same call over other arguments of the same types.
ExpressionPtr withArguments(const Expression& call, std::vector<ExpressionPtr> arguments);

bool sameExpression(const Expression& left, const Expression& right);
/// Replaces each outermost subtree for which `replace` returns an expression, of the same type, instead of null.
ExpressionPtr rewrite(const ExpressionPtr& root, const std::function<ExpressionPtr(const ExpressionPtr&)>& replace);
/// The distinct columns that it reads, in order of appearance.
std::vector<ColumnId> columnsOf(const Expression& expression);
/// The operands of nested ANDs; the expression itself if it is no AND.
std::vector<ExpressionPtr> splitConjuncts(const ExpressionPtr& condition);
/// For EXPLAIN and errors.
std::string toString(const Expression& expression);
}  // namespace stoa
