// Makes one pipeline of several, whose rows follow each other.
#pragma once
#include "engine/pipeline/pipeline.h"

namespace stoa {
/// None of `parts` has a sink yet. A part that has a gate or only one lane is given one morsel at a time, and only once
/// all earlier morsels have ended: so it may yield what those have left for it.
Pipeline concatenatePipelines(std::string name, std::vector<Pipeline> parts, size_t max_lanes);

/// Has `pipeline` go on with one more morsel, which is made when all of its others have ended.
void appendMorsel(Pipeline& pipeline, std::string name, std::function<std::unique_ptr<Morsel>()> make);
}  // namespace stoa
