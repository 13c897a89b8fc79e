// A pipeline that moves no rows: work between two others that is worth sharing among the workers.
#pragma once
#include <functional>
#include "engine/pipeline/pipeline.h"

namespace stoa {
struct Tasks {
  std::vector<std::function<void()>> jobs;
  size_t lanes = 1;  ///< How many are worth running.
};

/// Calls `list` when the pipeline starts, and runs those jobs in any order.
Pipeline makeTaskPipeline(std::string name, size_t max_lanes, std::function<Tasks()> list);

std::shared_ptr<Sink> makeDiscardingSink();
}  // namespace stoa
