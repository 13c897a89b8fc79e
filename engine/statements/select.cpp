// SELECT.
#include "engine/binder/binder.h"
#include "engine/plan/planner.h"
#include "engine/statements/statement_registry.h"

namespace stoa {
PreparedStatement prepare(const ast::Select& statement, StatementInput& input) {
  Plan plan = planSelect(statement, input.context);
  std::vector<Pipeline> pipelines = buildPipelines(plan);
  return {.pipelines = std::move(pipelines), .result = std::move(plan.header)};
}
}  // namespace stoa
