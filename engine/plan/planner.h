// Turns a logical plan into pipelines.
#pragma once
#include "engine/pipeline/pipeline.h"

namespace stoa {
class Context;
class PlanProfile;
struct Plan;

/// In the order in which they must run. The last one yields the plan's rows and has no sink yet.
std::vector<Pipeline> buildPipelines(const Plan& plan, const Context& context, PlanProfile* profile = nullptr);
}  // namespace stoa
