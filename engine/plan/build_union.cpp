// Turns a UNION into pipelines.
#include "engine/plan/pipeline_builder.h"

namespace stoa {
void buildUnion(const UnionStep& /*step*/, const PlanNode& /*node*/, PipelineBuilder& /*builder*/) {
  throw Error(ErrorCode::NOT_IMPLEMENTED, "UNION is not implemented");
}
}  // namespace stoa
