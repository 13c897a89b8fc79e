// A source of blocks that are in memory.
#pragma once
#include "engine/pipeline/pipeline.h"

namespace stoa {
/// A morsel that is one block, made by `make` on the lane that takes it.
std::unique_ptr<Morsel> makeMorsel(std::function<Block()> make);

/// A source of one morsel, which is made when it is asked for.
std::shared_ptr<Source> makeMorselSource(std::string name, std::function<std::unique_ptr<Morsel>()> make);

/// Calls `produce` when its pipeline starts, and serves the blocks in order, cut to kMaxBlockRows.
std::shared_ptr<Source> makeBlockSource(std::string name, std::function<std::vector<Block>()> produce);
}  // namespace stoa
