// ROLLUP, CUBE and GROUPING SETS are one aggregation, which is given each row once for each set.
#pragma once
#include "engine/plan/plan.h"

namespace stoa {
/// The keys of that aggregation.
struct GroupingSets {
  struct Column {
    ColumnId id;
    /// For each set: the input column that it copies, or else its constant value.
    std::vector<std::variant<ColumnId, Value>> contents;
  };
  size_t count = 0;
  std::vector<Column> columns;
};

/// Outputs each row once for each set, with that set's columns.
OperatorStep repeatForSetsStep(GroupingSets sets);

/// Outputs `rows` if its input has none. They hold a value for each of `columns`, which include the input's.
OperatorStep rowsIfEmptyStep(std::vector<ColumnId> columns, std::vector<Value::List> rows);
}  // namespace stoa
