// Runs pipelines within another one's morsel, for a source that must run a plan again and again.
#pragma once
#include "engine/pipeline/pipeline.h"

namespace stoa {
/// Yields the rows of the last of `pipelines`, which has no sink. Each call does one block's work, on the caller's
/// lane, so that the executor can still share the worker and cancel.
std::unique_ptr<Morsel> runSerially(std::vector<Pipeline> pipelines);
}  // namespace stoa
