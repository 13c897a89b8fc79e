// Joins the blocks of a pipeline with a table that earlier pipelines have built.
#pragma once
#include "engine/expressions/evaluator.h"
#include "engine/operators/joins/join_table.h"
#include "engine/plan/plan.h"

namespace stoa {
struct HashJoin {
  /// Where a column of the pairs of rows comes from.
  struct Column {
    enum class Side : UInt8 { Left, Right, Mark };
    Side side;
    size_t position;  ///< In the left blocks, or among the table's columns.
    DataType type;
  };
  /// The table's rows are sorted, so that the nearest to a left row is the first that is not before it.
  struct Asof {
    size_t left;
    size_t right;
    SortOrder order;
    bool or_equal;
  };

  JoinStep::Kind kind;
  JoinStep::Matches matches;
  std::shared_ptr<const JoinTable> table;
  JoinColumns left;
  std::optional<Asof> asof;
  std::optional<Evaluator> condition;
  std::vector<Column> condition_columns;
  std::vector<Column> outputs;
};

/// Left rows keep their order. The right rows that stay without a match come after them all.
void probeJoin(Pipeline& left, HashJoin join);
}  // namespace stoa
