// Runs a query's pipelines on the worker pool.
#pragma once
#include <exception>
#include "engine/pipeline/pipeline.h"

namespace stoa {
class WorkerPool;

/// Runs the pipelines one after another, each on up to `max_lanes` workers, and then calls `done` once with the
/// failure or null. The pipelines are destroyed first. Call it from a task of `group`: the work begins on this
/// thread, so that a small query wakes no other. `group` can cancel it at any time, blocked or not.
void runPipelines(std::vector<Pipeline> pipelines, WorkerPool& pool, std::shared_ptr<TaskGroup> group,
                  std::function<void(std::exception_ptr)> done);
}  // namespace stoa
