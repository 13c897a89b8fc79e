// The operators that work on one block at a time.
#pragma once
#include "engine/expressions/evaluator.h"
#include "engine/pipeline/pipeline.h"

namespace stoa {
std::shared_ptr<Transform> makeFilter(Evaluator condition);
std::shared_ptr<Transform> makeProject(Evaluator expressions);

// These two keep state, and so stand behind the gate.
std::shared_ptr<Transform> makeLimit(UInt64 offset, std::optional<UInt64> limit);
/// Keeps the first row for each value of the columns at `positions`, which have these `types`.
std::shared_ptr<Transform> makeDistinct(std::vector<size_t> positions, std::vector<DataType> types);
}  // namespace stoa
