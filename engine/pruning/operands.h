// The expressions whose bounds a scan's conditions ask for, and where each one's can come from.
#pragma once
#include "engine/expressions/expression.h"
#include "storage/pruning/range_condition.h"

namespace stoa {
struct MergeTreeLayout;
struct ScanRequest;

struct Operand {
  /// Over the table's columns. A string column's lengths are a column too, with an id past the schema's.
  ExpressionPtr expression;
  /// Which column of the schema it is, and which element of either key.
  std::optional<size_t> column;
  std::optional<size_t> partition_position;
  std::optional<size_t> sorting_position;
  /// The operand that it is computed from. Such chains end in a column, or in a key element that reads several.
  std::optional<size_t> argument;
};

/// What a source of bounds, such as a part's footer, records about an operand itself.
using StoredBounds = std::function<std::optional<ColumnBounds>(const Operand&)>;

class Operands {
 public:
  explicit Operands(const MergeTreeLayout& layout) : layout_(layout) {}

  const MergeTreeLayout& layout() const { return layout_; }
  const Operand& operator[](size_t operand) const { return operands_[operand]; }
  std::span<const Operand> all() const { return operands_; }

  /// The expression's number, or nothing if no source could ever bound it.
  std::optional<size_t> add(const ExpressionPtr& expression);
  /// One of the request's filters, with the ids of the table's columns in place of the plan's.
  ExpressionPtr overTableColumns(const ExpressionPtr& filter, const ScanRequest& request) const;
  /// The column that stands for the lengths of the string column at `index`.
  ExpressionPtr lengthsOf(size_t index, const DataType& type) const;

  /// Stored bounds if there are any, else those that follow from the argument's.
  std::optional<ColumnBounds> boundsOf(size_t operand, const StoredBounds& stored) const;
  /// Whether `wanted` is true for the operand or for one that it is computed from.
  bool derivesFrom(size_t operand, const std::function<bool(const Operand&)>& wanted) const;

 private:
  const MergeTreeLayout& layout_;
  std::vector<Operand> operands_;
};
}  // namespace stoa
