// Describes plans and pipelines for EXPLAIN.
#pragma once
#include "engine/pipeline/pipeline.h"

namespace stoa {
struct Plan;
struct PlanNode;

/// A line for each step, the last first and its input indented below it. With `indexes`, each scan is followed by what
/// the table's indexes leave of it. `note` gives text to end a step's line with.
std::vector<std::string> describePlan(const Plan& plan, bool indexes,
                                      const std::function<std::string(const PlanNode&)>& note = {});
/// In the order in which they run, each from its source to its sink.
std::vector<std::string> describePipelines(std::span<const Pipeline> pipelines);
}  // namespace stoa
