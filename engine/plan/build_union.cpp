// Turns a UNION into pipelines: the last ones of its branches become the source of one.
#include "engine/pipeline/block_source.h"
#include "engine/pipeline/concatenation.h"
#include "engine/pipeline/row_buffer.h"
#include "engine/plan/pipeline_builder.h"

namespace stoa {
namespace {
/// Within the union a branch with a gate has one lane. If a LIMIT leaves it few rows, it runs beforehand on all.
void bufferIfSmall(const PlanNode& branch, PipelineBuilder& builder) {
  if (!builder.pipelines().back().start_alone) return;
  const auto buffer = std::make_shared<RowBuffer>();
  builder.end(buffer, true);
  builder.begin(makeBlockSource("Buffered", [buffer] { return buffer->take(); }), branch);
}
}  // namespace

void buildUnion(const UnionStep& /*step*/, const PlanNode& node, PipelineBuilder& builder) {
  std::vector<Pipeline> branches;
  for (const PlanNode& input : node.inputs) {
    builder.buildTree(input);
    bufferIfSmall(input, builder);
    branches.push_back(std::move(builder.pipelines().back()));
    builder.pipelines().pop_back();
  }
  builder.pipelines().push_back(concatenatePipelines("Union", std::move(branches), node.max_threads));
}
}  // namespace stoa
