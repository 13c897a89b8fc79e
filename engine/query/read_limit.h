// The setting max_rows_to_read.
#pragma once
#include "engine/pipeline/pipeline.h"

namespace stoa {
/// Has the pipelines fail with TOO_MANY_ROWS at the first block after their query has read more than `max_rows`.
void limitRowsRead(std::vector<Pipeline>& pipelines, UInt64 max_rows);
}  // namespace stoa
