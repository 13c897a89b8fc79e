// Makes a row for each element of an array.
#pragma once
#include "engine/plan/plan.h"

namespace stoa {
struct ArrayJoinOptions {
  struct Array {
    ColumnId array;
    ColumnId element;
  };
  /// Unfolded side by side.
  std::vector<Array> arrays;
  bool keeps_empty = false;  ///< A row without elements stays, with defaults for them.
  bool pads = false;         ///< Arrays of different lengths are padded with defaults, and no error.
};

/// Repeats each row for every element of its arrays, and adds those elements as columns.
OperatorStep arrayJoinStep(const ArrayJoinOptions& options);
inline OperatorStep arrayJoinStep(ColumnId array, ColumnId element) {
  return arrayJoinStep({.arrays = {{array, element}}});
}
}  // namespace stoa
