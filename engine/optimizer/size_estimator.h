// Guesses how many rows the steps of a plan yield, from the tables' row counts and the ranges of their columns.
#pragma once
#include <unordered_map>
#include "engine/plan/join_conditions.h"

namespace stoa {
struct Size {
  double rows = 1;
  /// Of its largest table before any filter, which bounds how many values any of its keys can take.
  double table_rows = 1;
  bool known = true;  ///< If not, some table does not tell its size, and may have no end.
};

class SizeEstimator {
 public:
  Size sizeOf(const PlanNode& node);

  // These know the columns of the nodes that sizeOf() has seen.
  /// How many distinct values the two sides of an equality are drawn from.
  double domainOf(const Expression& equality) const;
  /// The share of rows that pass.
  double selectivityOf(const Conditions& conditions) const;
  /// Of an inner join, on keys with these `domains`.
  static Size joined(const Size& left, const Size& right, std::span<const double> domains);

 private:
  struct ColumnFacts {
    /// At most this many, in the table that it comes from.
    double values;
    std::optional<std::pair<double, double>> range;
  };

  Size sizeOfScan(const ScanStep& scan);
  Size sizeOfJoin(const PlanNode& node, const JoinStep& join);
  ColumnFacts factsOf(ColumnId column) const;
  double valuesOf(const Expression& expression) const;
  double selectivityOf(const Expression& condition) const;
  /// The share of a column's range that passes a comparison with a constant, if this is one.
  std::optional<double> shareOfRange(const Expression& condition) const;

  std::unordered_map<ColumnId, ColumnFacts> columns_;
};
}  // namespace stoa
