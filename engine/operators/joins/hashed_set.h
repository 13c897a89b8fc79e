// The rows of a subquery that are too many for a list of constants, in a join's table for IN to look up.
#pragma once
#include "engine/expressions/expression.h"
#include "engine/operators/joins/right_side.h"

namespace stoa {
/// Read-only once the pipelines of fill() have run.
class HashedSet {
 public:
  HashedSet(std::vector<DataType> key_types, bool nulls_match);

  /// `rows` have the `header`'s types.
  std::vector<Pipeline> fill(std::vector<Block> rows, const Schema& header, size_t max_threads,
                             const FunctionContext& functions);

  const std::vector<DataType>& keyTypes() const { return key_types_; }
  bool nullsMatch() const { return columns_.never_null.empty(); }
  /// Differs from that of every other set, so that no cache takes one for another.
  UInt64 id() const { return id_; }
  /// A UInt8 for each row of `keys`.
  Vector contains(const Block& keys) const;

 private:
  const std::vector<DataType> key_types_;
  const JoinColumns columns_;
  const UInt64 id_;
  const std::shared_ptr<RightSide> rows_;
};

/// The condition that `values`, one for each key, are in the set. It is NULL for a lone NULL, unless those match.
ExpressionPtr makeSetTest(std::shared_ptr<const HashedSet> set, std::vector<ExpressionPtr> values,
                          const FunctionContext& functions);
}  // namespace stoa
