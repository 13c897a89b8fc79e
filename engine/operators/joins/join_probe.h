// Joins blocks of left rows with one table.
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
  JoinColumns left;
  std::optional<Asof> asof;
  std::optional<Evaluator> condition;
  std::vector<Column> condition_columns;
  std::vector<Column> outputs;
};

/// Every kind and strictness of join, as what becomes of the pairs that match.
struct JoinRules {
  explicit JoinRules(const HashJoin& join);

  bool once_per_left;
  bool once_per_right;
  bool emits_matches;
  bool keeps_left;  ///< Its rows without a match.
  bool keeps_right;
  UInt32 pairs_per_row = UINT32_MAX;  ///< That need be looked at.
};

/// For left rows that meet the right side in several passes, a stretch of its rows in each.
struct JoinPass {
  /// For each left row, whether an earlier pass has matched it; this pass adds to it. Null if that does not matter.
  UInt8* left_matched = nullptr;
  bool is_last = true;
};

/// Thread-safe. The join and the table, which is built, must outlive it, and it must outlive its morsels.
class JoinProbe {
 public:
  JoinProbe(const HashJoin& join, const JoinTable& table);

  /// Left rows keep their order.
  std::unique_ptr<Morsel> joinBlock(Block left, JoinPass pass = {});
  /// How many blocks of right rows without a match follow those of the left side. Some may be empty.
  size_t unmatchedBlocks() const;
  /// Once every left block has been joined.
  Block unmatchedBlock(size_t number) const;

 private:
  class ProbeMorsel;
  /// Returns whether this is the row's first match.
  bool matchRight(UInt32 row);
  /// The table's row of defaults.
  UInt32 noRow() const { return static_cast<UInt32>(table_.rows()); }
  Vector rightColumn(size_t position, Rows rows) const;

  const HashJoin& join_;
  const JoinTable& table_;
  const JoinRules rules_;
  Buffer<UInt8> right_matched_;  ///< Empty unless the rules need it.
};
}  // namespace stoa
