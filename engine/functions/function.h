// What a scalar function is: a binder that looks at one call's types and constants, and the kernel that it picks.
#pragma once
#include <functional>
#include <variant>
#include "common/vectors/vector.h"
#include "engine/expressions/expression.h"
#include "engine/functions/function_context.h"

namespace stoa {
using Vectors = std::span<const Vector>;

/// Computes `rows` results, in any encoding. Thread-safe. Each argument is flat or constant, and at least one is flat,
/// so a lone argument always is. Arguments hold no NULLs unless the function was registered with seesNulls().
using Kernel = std::function<Vector(Vectors arguments, size_t rows)>;

/// Not strict: an Increasing function may give equal results for different arguments.
enum class Monotonicity : UInt8 { None, Increasing, Decreasing };
/// How the result moves while the call's only non-constant argument goes from `low` to `high`, both included.
/// The bounds are never NULL or NaN.
using MonotonicityTest = std::function<Monotonicity(const Value& low, const Value& high)>;
Monotonicity alwaysIncreasing(const Value& low, const Value& high);

/// Which rows need an argument. The evaluator may put any valid value in the other rows instead of computing them.
enum class Branching : UInt8 {
  None,        ///< All of them.
  UntilFalse,  ///< Those for which no earlier argument is false.
  UntilTrue,   ///< Those for which no earlier argument is true.
  Cases,       ///< Of (condition, value, ..., otherwise): those that reach the condition, or take the value.
};

/// A function for one call's argument types.
struct BoundFunction {
  /// The caller adds Nullable and LowCardinality as the arguments demand, unless the function seesNulls().
  DataType result;
  Kernel kernel;
  /// Whether some values make it fail. If none do, it may be run on NULL slots and unused dictionary entries.
  bool can_throw = false;
  MonotonicityTest monotonicity;    ///< Empty if nothing is known.
  bool deterministic = true;        ///< If not, it is never folded, and runs for every row.
  bool takes_dictionaries = false;  ///< The kernel takes dictionary vectors too. Needs seesNulls().
  Branching branching = Branching::None;
  bool sees_nulls = false;  ///< Copied from the Call.
};

/// One call while it is bound. A binder checks it, and may convert and add arguments.
class Call {
 public:
  static constexpr size_t kAnyNumber = SIZE_MAX;

  Call(std::string_view name, std::vector<ExpressionPtr> arguments, const FunctionContext& context, bool sees_nulls)
      : name_(name), arguments_(std::move(arguments)), context_(context), sees_nulls_(sees_nulls) {}

  /// The function's canonical name.
  std::string_view name() const { return name_; }
  const FunctionContext& context() const { return context_; }
  size_t size() const { return arguments_.size(); }
  const ExpressionPtr& operator[](size_t index) const { return arguments_[index]; }
  std::vector<ExpressionPtr>& arguments() { return arguments_; }
  bool seesNulls() const { return sees_nulls_; }
  /// For a binder that had to see NULLs, but whose kernel need not.
  void stopSeeingNulls() { sees_nulls_ = false; }
  /// Without Nullable and LowCardinality, unless the function seesNulls().
  DataType type(size_t index) const;
  std::vector<DataType> types() const;

  bool isConstant(size_t index) const { return arguments_[index]->isConstant(); }
  /// These throw unless the argument is a constant, and of the kind asked for.
  const Value& constant(size_t index) const;
  const std::string& constantString(size_t index) const;
  Int64 constantInteger(size_t index) const;

  void expectCount(size_t count) const { expectCount(count, count); }
  void expectCount(size_t min, size_t max) const;
  /// Unless `accepted`, throws an error that names the function, the types given and what it `takes`: "two numbers".
  void expectTypes(bool accepted, std::string_view takes) const;
  [[noreturn]] void rejectTypes(std::string_view takes) const;

  /// Casts an argument, so that type(index) is `type`.
  void convert(size_t index, const DataType& type);
  /// Casts these arguments to the smallest type that holds them all, and returns it.
  DataType convertToSupertype(std::span<const size_t> indexes);
  DataType convertAllToSupertype();
  /// Another function's call in the same query, for binders that answer with an expression.
  ExpressionPtr make(std::string_view function, std::vector<ExpressionPtr> arguments) const;

 private:
  std::string_view name_;
  std::vector<ExpressionPtr> arguments_;
  const FunctionContext& context_;
  bool sees_nulls_;
};

/// A kernel for the call's arguments as the binder left them, or an expression that stands in for the whole call.
using Binding = std::variant<BoundFunction, ExpressionPtr>;
using FunctionBinder = std::function<Binding(Call&)>;

/// Throws if a function is about to make a string of over 1 GiB.
void checkStringSize(size_t bytes);
/// Throws if one block's arrays have more elements than a ListRef can reach.
void checkElementCount(size_t elements);

/// Runs `function` on arguments of any encoding, with or without NULLs.
Vector applyFunction(const BoundFunction& function, Vectors arguments, size_t rows);
/// The value of an expression that reads no column. Throws the error that kept it from being folded.
Value evaluateConstant(const ExpressionPtr& expression);
}  // namespace stoa
