// Adds the results of window functions to rows that are sorted for them.
#pragma once
#include <string>
#include <vector>
#include "engine/operators/windows/window_functions.h"
#include "engine/plan/plan.h"

namespace stoa {
/// Calls that share their PARTITION BY and ORDER BY.
struct Window {
  struct Item {
    ColumnId id;
    std::string name;
    BoundWindowFunction function;
    WindowFrame frame;
    std::vector<ColumnId> arguments;
  };
  std::vector<ColumnId> partition_by;
  std::vector<SortStep::Key> order_by;
  std::vector<Item> items;
};

/// Its input must be sorted by the partition's keys and then by the order's. It keeps that order.
OperatorStep windowStep(Window window);
}  // namespace stoa
