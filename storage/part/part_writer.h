// Encodes sorted rows as the bytes of one part file.
#pragma once
#include <functional>
#include <string>
#include "common/vectors/vector.h"

namespace stoa {
/// The rows of a new part: `rows` lists, in key order, which rows of the source's vectors they are.
struct PartContent {
  using Summarize = std::function<std::string(Rows granule)>;
  /// Some bytes about each granule, such as a skip index's filter. Its id is one that no column has.
  struct Summary {
    UInt32 id;
    /// Called once, before any column is asked for.
    std::function<Summarize()> open;
  };

  UInt32 schema_version = 0;
  Rows rows;
  /// The columns' stable ids.
  std::vector<UInt32> column_ids;
  /// Gives the column at this position of `column_ids`. Called once for each, in order, so that only one column at a
  /// time need be in one piece.
  std::function<Vector(size_t)> column;
  /// The values of the sorting key's expressions, for the primary index. Indexed like the columns.
  std::vector<Vector> key;
  std::vector<Summary> summaries;
  /// About what the rows take in memory, which caps the size of row groups.
  size_t bytes = 0;
};

/// Passes the file's bytes to `write`, front to back.
void writePart(const PartContent& content, const std::function<void(std::string_view)>& write);
}  // namespace stoa
