// Picks columns out of a block.
#pragma once
#include "common/vectors/vector.h"

namespace stoa {
inline std::vector<Vector> columnsAt(const Block& block, std::span<const size_t> positions) {
  std::vector<Vector> columns;
  columns.reserve(positions.size());
  for (const size_t position : positions) columns.push_back(block.columns[position]);
  return columns;
}
}  // namespace stoa
