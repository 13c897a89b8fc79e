// Turns a JOIN into pipelines.
#include "engine/plan/pipeline_builder.h"

namespace stoa {
void buildJoin(const JoinStep& /*step*/, const PlanNode& /*node*/, PipelineBuilder& /*builder*/) {
  throw Error(ErrorCode::NOT_IMPLEMENTED, "JOIN is not implemented");
}
}  // namespace stoa
