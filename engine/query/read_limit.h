// The setting max_rows_to_read.
#pragma once
#include "engine/pipeline/pipeline.h"

namespace stoa {
/// Has the pipelines fail with TOO_MANY_ROWS at the first block after their query has read more than `max_rows`.
/// With `begins_with_input`, the first reads an insert's data. Those rows are free, once more for each later pipeline,
/// in which a materialized view may read them again.
void limitRowsRead(std::vector<Pipeline>& pipelines, UInt64 max_rows, bool begins_with_input);
}  // namespace stoa
