// Keeps the first rows of each value of some keys, in the order of the input: DISTINCT and LIMIT BY.
#pragma once
#include "common/types/data_type.h"
#include "engine/pipeline/pipeline.h"

namespace stoa {
class SpillSpace;

struct FirstRows {
  std::string name;
  size_t columns;            ///< How many a block has.
  std::vector<size_t> keys;  ///< Their positions.
  std::vector<DataType> key_types;
  UInt64 offset = 0;
  UInt64 limit = 1;
};

/// Rows stream while the keys fit in memory. After that the keys and all further rows go to disk, and the rows to keep
/// follow in rounds: whenever the input has grown fourfold, so that a LIMIT can still end it early, and at its end.
void keepFirstRows(Pipeline& pipeline, FirstRows options, SpillSpace& space);
}  // namespace stoa
