// The kinds of LIMIT beyond a plain count of rows. Each sees its input in order.
#pragma once
#include "engine/plan/plan.h"

namespace stoa {
/// Applies `limit` to the rows of each value of the keys.
OperatorStep limitByStep(std::vector<ColumnId> keys, LimitStep limit);

/// After the rows of `limit`, also keeps those that equal the last of them in the keys.
OperatorStep limitWithTiesStep(std::vector<ColumnId> keys, LimitStep limit);

/// A LIMIT's or an OFFSET's number.
struct RowCount {
  UInt64 rows = 0;
  bool from_end = false;  ///< It was negative.
  double fraction = 0;    ///< If not 0, it is this share of all rows, rounded up.

  bool isPlain() const { return !from_end && fraction == 0; }
};

/// For counts that depend on where the input ends.
OperatorStep relativeLimitStep(RowCount offset, std::optional<RowCount> limit);
}  // namespace stoa
