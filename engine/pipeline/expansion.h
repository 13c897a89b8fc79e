// Lets one block become many, which a Transform cannot.
#pragma once
#include <functional>
#include "engine/pipeline/pipeline.h"

namespace stoa {
/// Given a block with rows, makes the morsel that yields what becomes of them. Called by all lanes at once.
using Expander = std::function<std::unique_ptr<Morsel>(Block)>;

/// All of `pipeline`, which has no sink yet, becomes its new source. If it had a gate, it then runs on one lane.
void expandBlocks(Pipeline& pipeline, std::string name, Expander expander);
/// Makes the transforms that `pipeline` has so far a part of its source, in the same way.
void foldTransforms(Pipeline& pipeline);
}  // namespace stoa
