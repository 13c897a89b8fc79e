// ORDER BY ... WITH FILL: adds rows to sorted input where its keys leave gaps.
#pragma once
#include "engine/operators/filling/fill_grid.h"
#include "engine/plan/plan.h"

namespace stoa {
/// Columns that it does not name hold their type's default in an added row.
struct Filling {
  std::vector<FillKey> keys;
  std::vector<ColumnId> key_columns;
  /// The rows of each value of these columns are filled on their own.
  std::vector<ColumnId> prefix;
  /// How a column of an added row is computed from the row before it.
  std::vector<ProjectStep::Item> interpolations;
};

OperatorStep fillStep(Filling filling);
}  // namespace stoa
