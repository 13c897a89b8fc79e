// The operators that work on one block at a time.
#pragma once
#include "engine/expressions/evaluator.h"
#include "engine/pipeline/pipeline.h"

namespace stoa {
std::shared_ptr<Transform> makeFilter(Evaluator condition);
std::shared_ptr<Transform> makeProject(Evaluator expressions);

/// It keeps state, and so stands behind the gate.
std::shared_ptr<Transform> makeLimit(UInt64 offset, std::optional<UInt64> limit);
}  // namespace stoa
