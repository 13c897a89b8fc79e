// What each step of a plan did when it ran: the answer to EXPLAIN ANALYZE.
#pragma once
#include <unordered_map>
#include "engine/pipeline/pipeline_profile.h"

namespace stoa {
struct Plan;
struct PlanNode;

/// The planner tells it which step it is building, so that each new piece of a pipeline is charged to that step.
class PlanProfile {
 public:
  void enter(const PlanNode& node, std::span<Pipeline> pipelines);
  void leave(std::span<Pipeline> pipelines);
  /// Once every pipeline has its sink.
  void trace(std::span<Pipeline> pipelines);

  /// The plan with each step's rows, time and memory, and then the totals.
  std::vector<std::string> describe(const Plan& plan) const;
  /// Which pipeline each worker ran when, as JSON in Chrome's trace format.
  std::string timeline() const;

 private:
  PipelineProfile profile_;
  std::unordered_map<const PlanNode*, PipelineProfile::Account*> accounts_;
  std::vector<PipelineProfile::Account*> open_;  ///< From the root down to the step that is being built.
  std::vector<std::string> pipeline_names_;
};
}  // namespace stoa
