// The logical plan: a tree of steps that name their columns by id.
#pragma once
#include <variant>
#include "common/vectors/sorting.h"
#include "engine/aggregates/aggregate_function.h"
#include "engine/catalog/table_reader.h"

namespace stoa {
struct GroupingHints;
class RowCounter;
class KeyFilter;
class StepOperator;
class Totals;

/// Outputs the first `request.output_count` of the request's columns.
struct ScanStep {
  std::shared_ptr<const TableReader> table;
  ScanRequest request;
  bool in_key_order = false;  ///< The order of the table's rows stands in for a sort.
};

/// Outputs its input's columns.
struct FilterStep {
  ExpressionPtr condition;
};

/// Outputs exactly these columns. One that is passed through may keep its id.
struct ProjectStep {
  struct Item {
    ColumnId id;
    ExpressionPtr expression;
  };
  std::vector<Item> items;
};

/// Outputs the keys, under their input ids, then the aggregates. Without keys, always one row.
struct AggregateStep {
  struct Item {
    ColumnId id;
    BoundAggregate aggregate;
    std::vector<ColumnId> arguments;
  };
  std::vector<ColumnId> keys;
  std::vector<Item> items;
  bool in_order = false;  ///< The input is sorted and an aggregate is order-sensitive, so it runs as one stream.
  std::shared_ptr<const GroupingHints> hints;  ///< What the optimizer knows that saves work; or null.
};

/// Keeps the first row for each value of the keys, in input order, as one stream. Outputs its input's columns.
/// Where neither the order nor an early end matters, an AggregateStep does the same in parallel.
struct DistinctStep {
  std::vector<ColumnId> keys;
};

/// Outputs its input's columns.
struct SortStep {
  struct Key {
    ColumnId column;
    SortOrder order;
  };
  std::vector<Key> keys;
  std::optional<UInt64> limit;  ///< Only this many rows are wanted, offset included: a top-N.
};

/// Outputs its input's columns.
struct LimitStep {
  UInt64 offset = 0;
  std::optional<UInt64> limit;
};

/// Outputs its input's columns but the last, which holds RowIds of `table`, and then `columns` of those rows.
struct FetchStep {
  std::shared_ptr<const TableReader> table;
  std::vector<ScanColumn> columns;
};

/// Outputs its input's columns and then those that the operator adds.
struct OperatorStep {
  std::shared_ptr<const StepOperator> op;
};

/// Outputs the rows of all its inputs, whose outputs match `columns` in number and type.
struct UnionStep {
  std::vector<ColumnId> columns;
};

/// A hash join: the second input, the right, is put in a table that the rows of the first look up.
struct JoinStep {
  /// Whose rows stay, with defaults for the other side's columns, if they have no match.
  enum class Kind : UInt8 { Inner, Left, Right, Full };
  enum class Matches : UInt8 {
    All,
    Any,
    Semi,    ///< The rows of the `kind`'s side that have a match, once each.
    Anti,    ///< Those that have none.
    Asof,    ///< The nearest by `asof`.
    Mark,    ///< Each left row once, with `mark` saying whether it has a match.
    Single,  ///< As a Left join, but a second match is an error.
  };
  /// Of the same type, but for Nullable and LowCardinality.
  struct Key {
    ColumnId left;
    ColumnId right;
    bool nulls_match = false;
    /// To be filled with the right side's values, for scans of the left side; or null.
    std::shared_ptr<KeyFilter> filter;
  };
  /// left > right, or left < right.
  struct Asof {
    Key key;
    bool left_is_greater = true;
    bool or_equal = true;
  };

  Kind kind = Kind::Inner;
  Matches matches = Matches::All;
  std::vector<Key> keys;
  ExpressionPtr condition;  ///< What a match must also pass, over both sides; or null.
  std::optional<Asof> asof;
  std::optional<ColumnId> mark;
  /// Its outputs: any of its inputs' columns, and `mark`.
  std::vector<ColumnId> columns;
};

struct PlanNode {
  std::variant<ScanStep, FilterStep, ProjectStep, AggregateStep, DistinctStep, SortStep, LimitStep, FetchStep,
               OperatorStep, UnionStep, JoinStep>
      step;
  std::vector<PlanNode> inputs;
  /// The lanes that this step's query or subquery allows.
  size_t max_threads = 1;

  template <class Step>
  Step* as() {
    return std::get_if<Step>(&step);
  }
  template <class Step>
  const Step* as() const {
    return std::get_if<Step>(&step);
  }
  /// The ids of its output, in block order.
  std::vector<ColumnId> outputs() const;
};

struct Plan {
  PlanNode root;
  /// The name and type of every column in the tree, indexed by ColumnId.
  Schema columns;
  /// The root's outputs, as the user sees them.
  Schema header;
  /// Where WITH TOTALS leaves its row for the output format; else null.
  std::shared_ptr<Totals> totals;
  /// If set, the planner has it count the rows that reach the outermost LIMIT, or its ORDER BY.
  std::shared_ptr<RowCounter> rows_before_limit;

  ColumnId addColumn(std::string name, DataType type);
};
}  // namespace stoa
