#include "engine/plan/plan_profile.h"
#include "common/text/escaping.h"
#include "common/text/quantities.h"
#include "engine/plan/plan_text.h"

namespace stoa {
namespace {
using Milliseconds = std::chrono::duration<double, std::milli>;
using Microseconds = std::chrono::duration<double, std::micro>;
}  // namespace

void PlanProfile::enter(const PlanNode& node, std::span<Pipeline> pipelines) {
  if (!open_.empty()) profile_.measure(pipelines, *open_.back());
  open_.push_back(accounts_[&node] = &profile_.openAccount());
}

void PlanProfile::leave(std::span<Pipeline> pipelines) {
  profile_.measure(pipelines, *open_.back());
  PipelineProfile::countRows(pipelines.back(), *open_.back());
  open_.pop_back();
}

void PlanProfile::trace(std::span<Pipeline> pipelines) {
  for (const Pipeline& pipeline : pipelines) {
    std::string& name = pipeline_names_.emplace_back(pipeline.source->name());
    for (const auto& transform : pipeline.transforms) name += ", " + transform->name();
    name += ", " + pipeline.sink->name();
  }
  profile_.trace(pipelines);
}

std::vector<std::string> PlanProfile::describe(const Plan& plan) const {
  const Milliseconds elapsed = profile_.elapsed();
  const Milliseconds serial = elapsed - profile_.parallelTime();
  std::vector<std::string> lines = describePlan(plan, false, [this](const PlanNode& node) {
    const auto found = accounts_.find(&node);
    if (found == accounts_.end()) return std::string();
    const PipelineProfile::Account& account = *found->second;
    return fmt::format("  [rows: {}, time: {:.2f} ms, memory: {}]", account.rows.load(),
                       Milliseconds(std::chrono::nanoseconds(account.busy_ns)).count(),
                       readableSize(static_cast<double>(account.memory->peakBytes())));
  });
  lines.push_back(fmt::format("Elapsed: {:.2f} ms. Only one worker could run for {:.2f} ms ({:.1f}%).", elapsed.count(),
                              serial.count(), 100 * (serial / elapsed)));
  return lines;
}

std::string PlanProfile::timeline() const {
  TextBuffer out;
  out.append(R"({"traceEvents":[)");
  std::string_view separator;
  for (const PipelineProfile::Span& span : profile_.spans()) {
    out.append(fmt::format(R"({}{{"ph":"X","pid":1,"tid":{},"ts":{:.1f},"dur":{:.1f},"name":)",
                           std::exchange(separator, ","), span.worker + 1, Microseconds(span.begin).count(),
                           Microseconds(span.end - span.begin).count()));
    writeJsonString(pipeline_names_[span.pipeline], out, false);
    out.append("}");
  }
  out.append("]}");
  return std::string(out.view());
}
}  // namespace stoa
