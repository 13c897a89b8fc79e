// A run: consecutive rows of an insert that are sorted and written together.
#pragma once
#include "common/vectors/vector.h"

namespace stoa {
class MergeTreeTable;

struct Run {
  /// With the table's columns, in the order in which the rows came.
  std::vector<Block> blocks;
  size_t rows = 0;
  /// About the memory that holding and writing the rows takes.
  size_t bytes = 0;

  void append(Run later) {
    blocks.insert(blocks.end(), std::move_iterator(later.blocks.begin()), std::move_iterator(later.blocks.end()));
    rows += later.rows;
    bytes += later.bytes;
  }
};

/// An insert has one for its table, and then one for each that its materialized views fill.
struct TableRun {
  std::shared_ptr<const MergeTreeTable> table;
  Run run;
};
}  // namespace stoa
