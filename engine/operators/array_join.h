// Makes a row for each element of an array.
#pragma once
#include "engine/pipeline/pipeline.h"

namespace stoa {
/// Repeats each row for every element of its array at `position`, and appends that element as a column.
///
/// One block may become many, which a Transform cannot do. So all of `pipeline`, which has no sink yet, becomes its new
/// source, and the blocks come out no larger than any other source's.
void joinArray(Pipeline& pipeline, size_t position);
}  // namespace stoa
