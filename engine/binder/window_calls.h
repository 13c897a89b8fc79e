// The window functions of one SELECT once they are bound, and the steps that they become.
#pragma once
#include <string>
#include <vector>
#include "engine/operators/windows/window_functions.h"
#include "engine/plan/plan.h"

namespace stoa {
class StepBuilder;

/// Its expressions are over the source's columns and the aggregates' result columns.
struct WindowCall {
  struct Key {
    ExpressionPtr expression;
    SortOrder order;
  };

  std::string name;  ///< With its combinators.
  BoundWindowFunction function;
  std::vector<Value> parameters;
  std::vector<ExpressionPtr> arguments;
  std::vector<Key> keys;  ///< PARTITION BY, then ORDER BY.
  size_t partition_keys = 0;
  WindowFrame frame;
  ExpressionPtr result;  ///< A column.
};

class WindowCalls {
 public:
  /// The column that will hold the call's result: the same one for the same call.
  ExpressionPtr add(WindowCall call, Plan& plan);

  /// Whether `expression` reads the result of one of the calls.
  bool occurIn(const Expression& expression) const;
  /// Throws ILLEGAL_AGGREGATION if it does. `expression` may be null.
  void refuseIn(const ExpressionPtr& expression, std::string_view place) const;
  void addSteps(StepBuilder& builder) const;

 private:
  std::vector<WindowCall> calls_;
};
}  // namespace stoa
